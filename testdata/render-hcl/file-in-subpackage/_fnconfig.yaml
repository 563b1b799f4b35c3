apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
source: |
  resource orders {
    body = { apiVersion = "v1", kind = "Queue", metadata = { annotations = { "config.kubernetes.io/path" = "sub/q.yaml" } } }
  }
