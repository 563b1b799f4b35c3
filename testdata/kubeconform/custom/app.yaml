apiVersion: pots.example/v1
kind: Kiln
metadata:
  name: north
spec: {celsius: 1500, fuel: coal}
---
apiVersion: pots.example/v2
kind: Kiln
metadata:
  name: other-version
---
apiVersion: pots.example/v1
kind: Kiln
metadata:
  name: local
  annotations: {config.kubernetes.io/local-config: "true"}
spec: {}
