apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- {target: {kind: Deployment, name: wbe}, patch: {spec: {replicas: 3}}}
