{apiVersion: v1, kind: ConfigMap, metadata: {name: tides, labels: {not: copied}}, data: {b: 1.10, a: x}}
