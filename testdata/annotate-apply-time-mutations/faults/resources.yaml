apiVersion: example.org/v1
kind: Kiln
metadata:
  name: main
  namespace: dock
spec:
  url: none # apply-time-mutation: ${web}
---
apiVersion: example.org/v1
kind: Kiln
metadata:
  name: spare
  namespace: dock
spec:
  url: none # apply-time-mutation: ${/v1/namespaces/dock/Service/web:$.spec.clusterIP}:${/v1/namespaces/dock/Service/web:$.spec.clusterIP}
---
apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyTimeMutation
metadata: {name: main}
spec: {substitutions: []}
