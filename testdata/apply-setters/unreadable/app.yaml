kind: Kiln
spec: xy # kpt-set: ${a}-${b}
