apiVersion: v1
kind: ConfigMap
metadata:
  name: tides-6g9d4m7844
  annotations:
    fn.kpt.dev/generated-by: gen//tides
data:
  LEVEL: low
