apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {namespace: shop, namespaceMatcher: harbor}
