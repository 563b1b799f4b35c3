{apiVersion: v1, kind: ConfigMap, data: {prepend: qa-}}
