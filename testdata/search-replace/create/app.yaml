spec:
  ports: [{name: a}]
---
spec:
