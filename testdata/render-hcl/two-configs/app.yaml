apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
---
apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
