apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {ignore_missing_schemas: "true", strict: "false"}
