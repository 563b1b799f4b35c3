data:
  n: 12
  text: "a: b"
  lines: "x\ny\n"
  empty:
  home: ${HOME}/bin
  zones: |
    - north # cold
    - x # kpt-set: ${n}
  real: [{a: 1}]
  none: "[]"
  password: hunter2
