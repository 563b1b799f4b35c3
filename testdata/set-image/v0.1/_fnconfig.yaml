apiVersion: v1
kind: ConfigMap
metadata:
  name: image
data:
  name: cart
  newTag: "2"
  owner: shop
