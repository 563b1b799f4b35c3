apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
compositeSelector: {kind: Shop}
source: ""
