apiVersion: fn.kpt.dev/v1alpha1
kind: SetNamespace
metadata:
  name: move
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ./set-namespace
namespace: shop
