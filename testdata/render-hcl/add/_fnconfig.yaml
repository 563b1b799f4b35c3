apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
compositeSelector: {kind: Shop}
context: {stage: {name: prod}}
source: |
  -- lib.hcl --
  function topic {
    arg name {}
    body = upper(name)
  }
  -- main.hcl --
  requirement brokers {
    select {
      apiVersion  = "v1"
      kind        = "ConfigMap"
      matchLabels = { role = "broker" }
    }
  }
  resources queue {
    for_each = req.composite.spec.queues
    name     = each.value
    template {
      body = {
        apiVersion = "mq.example.org/v1"
        kind       = "Queue"
        metadata   = { namespace = req.context.stage.name, labels = { durable = "yes" } }
        spec = {
          hosts   = req.extra_resources.brokers[*].data.host
          topic   = invoke("topic", { name = each.value })
          durable = req.composite.spec.durable
          weight  = 0.1 + 0.2
        }
      }
    }
  }
