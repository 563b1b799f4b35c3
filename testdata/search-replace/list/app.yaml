spec:
  zones: [a, b]
