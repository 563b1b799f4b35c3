apiVersion: v1
kind: ConfigMapList
items:
- metadata: {name: stays}
- metadata:
    name: goes
    annotations: {config.kubernetes.io/local-config: "true"}
