apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata:
  name: queues
  annotations:
    config.kubernetes.io/local-config: "true"
compositeSelector:
  kind: Shop
source: |
  requirement broker {
    select {
      apiVersion = "v1"
      kind       = "ConfigMap"
      matchName  = "broker"
    }
  }

  resources queue {
    for_each = toset(req.composite.spec.queues)
    template {
      body = {
        apiVersion = "mq.example.org/v1"
        kind       = "Queue"
        spec = {
          host  = req.extra_resources.broker[0].data.host
          topic = each.key
        }
      }
    }
  }
