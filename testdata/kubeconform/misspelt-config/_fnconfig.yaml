apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {stirct: "true", ignore_missing_schemas: "yes", other: a}
