apiVersion: example.org/v1
kind: Kiln
metadata: {name: main}
spec:
  address: none # apply-time-mutation: ${v1/namespaces/dock/Service/web:$.spec.clusterIP}
