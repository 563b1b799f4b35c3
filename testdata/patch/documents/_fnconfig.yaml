apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- patch: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: null, new: x}}
