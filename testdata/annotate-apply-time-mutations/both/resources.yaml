apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyTimeMutation
metadata: {name: loses}
spec:
  targetRef: {group: example.org, kind: Kiln, name: main, namespace: dock}
  substitutions:
  - targetPath: $.spec.url
    token: ${address}
    sourceRef: {name: web, kind: Service, apiVersion: v1}
    sourcePath: $.spec.clusterIP
---
apiVersion: example.org/v1
kind: Kiln
metadata:
  name: main
  namespace: dock
spec:
  url: none # apply-time-mutation: ${/v1/namespaces/dock/Service/web:$.spec.clusterIP}
