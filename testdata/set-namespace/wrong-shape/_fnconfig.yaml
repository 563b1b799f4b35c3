apiVersion: v1
kind: ConfigMap
data: {namespace: shop}
