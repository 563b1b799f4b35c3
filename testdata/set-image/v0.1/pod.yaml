apiVersion: v1
kind: Pod
metadata:
  name: cart
spec:
  containers:
  - name: pinned
    image: cart:1@sha256:aa
  - name: tagged
    image: cart:1
