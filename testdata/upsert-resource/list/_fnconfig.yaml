kind: List
items:
- apiVersion: v2
  kind: Kiln
  metadata: {name: old} # the new comment
- {apiVersion: v1, kind: Kiln, metadata: {name: new, annotations: {config.kubernetes.io/target-path: app.yaml}}}
