apiVersion: v1
kind: PodList
items:
- metadata: {name: cart}
  spec:
    containers:
    - image: cart:1 # the till
