{kind: Pod, metadata: {name: p}, spec: {containers: [{name: web, image: a}]}}
