apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
composite: {spec: {region: north}}
source: |
  locals {
    zone = req.composite.spec.zone
  }
  resource alone {
    body = { apiVersion = "v1", kind = "Queue", region = req.composite.spec.regoin }
  }
  group {
    condition = zone == "a"
    resource grouped {
      body = { apiVersion = "v1", kind = "Queue" }
    }
    resources inner {
      for_each = [1]
      template { body = { apiVersion = "v1", kind = "Queue" } }
    }
  }
  resources many {
    condition = zone == "b"
    for_each  = [1]
    template { body = { apiVersion = "v1", kind = "Queue" } }
  }
