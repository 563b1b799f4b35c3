apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
  creationTimestamp: null
  labels: &labels {app: store, since: 2024-01-02, 8080: "on"}
spec:
  replicas: 3.0
  selector: {matchLabels: *labels}
  template:
    spec:
      containers:
      - &main
        name: main
        resources: {limits: {cpu: 0.5, memory: 1Gi}}
        envFrom: [{configMapRef: {}}]
      - <<: *main
        name: second
  volumeClaimTemplates:
  - spec: {}
