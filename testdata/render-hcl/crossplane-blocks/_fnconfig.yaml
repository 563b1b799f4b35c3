apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
source: |
  resource orders {
    body = { apiVersion = "v1", kind = "Queue", metadata = { annotations = { "config.kubernetes.io/path" = "q.yaml" } } }
    ready { value = "READY_TRUE" }
  }
  composite status { body = { a = 1 } }
  composite connection { body = { password = base64encode("tidewater") } }
  context {
    key   = "a"
    value = 1
  }
