{apiVersion: v1, kind: ConfigMap, data: {name: "(host:5000/)?cart", newTag: 2}}
