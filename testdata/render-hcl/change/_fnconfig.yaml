apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
composite: {spec: {size: 3, note: null}}
source: |
  resource orders {
    body = { apiVersion = "v1", kind = "Queue", spec = merge(req.composite.spec, { mode = "fifo" }) }
  }
