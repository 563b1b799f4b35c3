kind: Kiln
deep:
- initContainers:
  - image: host:5000/cart:1@sha512:aa # stays
  - image: cart
  - image: carton
  ephemeralContainers: [{image: cart}]
spec: {volumes: [{image: {reference: "cart:1"}}]}
