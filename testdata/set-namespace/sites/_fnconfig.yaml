apiVersion: v1
kind: ConfigMap
metadata: {name: kptfile.kpt.dev}
data: {name: 2048, package-path: /a}
