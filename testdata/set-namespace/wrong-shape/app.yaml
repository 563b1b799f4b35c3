{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: [x]}}
