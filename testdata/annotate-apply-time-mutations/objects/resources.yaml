apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyTimeMutation
metadata: {name: by-group}
spec:
  targetRef: {group: example.org, kind: Kiln, name: main, namespace: dock}
  substitutions:
  - targetPath: $.spec.url
    token: ${address}
    sourceRef: {name: web, kind: Service, apiVersion: v1}
    sourcePath: $.spec.clusterIP
---
apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyTimeMutation
metadata: {name: by-version}
spec:
  targetRef: {apiVersion: example.org/v1, kind: Kiln, name: main, namespace: dock}
  substitutions:
  - targetPath: $.spec.backup
    token: ${address}
    sourceRef: {name: web, kind: Service, apiVersion: v1}
    sourcePath: $.spec.clusterIP
---
apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyTimeMutation
metadata: {name: astray}
spec:
  targetRef: {group: example.com, kind: Kiln, name: main, namespace: dock}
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
  url: http://${address}
  backup: ${address}
