apiVersion: fn.kpt.dev/v1alpha1
kind: GenConfigMap
metadata: {name: portal}
configMapMetadata: {labels: {n: 1}, creationTimestamp: null}
params: {host: tides.example, the-port: 80}
data:
- {type: gotmpl, key: url, value: "{{.host}}: {{- index . \"the-port\" -}} \n{{/* }} */}}{{ \"}}\" }}"}
- {key: raw, value: "{{ .host }}"}
