kind: Kiln
metadata: {name: k}
spec:
  text: 'a' # keeps its quotes
  int: 1
  float: 1.5
  bool: true
  none:
  map: scalar
