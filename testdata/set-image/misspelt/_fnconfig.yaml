{apiVersion: v1, kind: ConfigMap, data: {name: cart, newtag: 2}}
