spec:
  replicas: 2 # kpt-set: ${replicas}
  again: x2 # kpt-set: x${replicas}
  zones: [a] # kpt-set: ${zones}
  zone: b # kpt-set: ${zones}
