{apiVersion: v1, kind: Pod, metadata: {name: matches, namespace: example}}
---
{apiVersion: v1, kind: Pod, metadata: {name: stays}}
---
apiVersion: v1
kind: Pod
metadata:
  name: by-origin
  namespace: moved
  annotations: {internal.kpt.dev/upstream-identifier: "|Pod|example|by-origin"}
---
{apiVersion: clay.example/v1, kind: Kiln, metadata: {name: k}, spec: {stores: [{namespace: example}, {namespace: other}]}}
