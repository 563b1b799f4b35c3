flow: [north, south]
block:
- south
- north
empty: []
longer: [south, south, x]
ports: [{port: 80}]
otherPorts: [{port: 81}]
nested:
- []
