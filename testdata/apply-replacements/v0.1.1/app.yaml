{kind: Kiln, metadata: {name: k}, size: 3, env: [{name: A, value: a}, {name: A, value: a}, {name: BB, value: b}]}
