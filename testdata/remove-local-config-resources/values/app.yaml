metadata: {name: a, annotations: {config.kubernetes.io/local-config: True}}
---
metadata: {name: b, annotations: {config.kubernetes.io/local-config: "yes"}}
