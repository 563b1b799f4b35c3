apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
source: |
  requirement broker {
    select {
      apiVersion = "v1"
      kind       = "ConfigMap"
      matchName  = req.composite.broker
    }
  }
  resource orders {
    condition = can(req.extra_resources.broker[0])
    body      = { apiVersion = "v1", kind = "Queue" }
  }
