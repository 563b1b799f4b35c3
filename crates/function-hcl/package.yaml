apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-hcl
  annotations:
    meta.crossplane.io/description: Composes resources from HCL.
    meta.crossplane.io/license: Apache-2.0
spec: {}
