apiVersion: v1
kind: Service
metadata: {name: web, namespace: harbour}
---
apiVersion: example.org/v1
kind: Kiln
metadata: {name: main, namespace: harbour}
spec:
  watchNamespaces: [kube-system, harbour]
