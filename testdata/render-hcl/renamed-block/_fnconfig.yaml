apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
source: |
  resource new {
    body = { apiVersion = "v1", kind = "Queue", metadata = { name = "orders" }, mode = "on", size = 18446744073709551615 }
  }
