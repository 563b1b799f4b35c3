apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-cart # kpt-set: ${project}-${name}
  namespace: unreadable # kpt-set: ns-${team}
