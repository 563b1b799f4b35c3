# Source: cache/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
# krm-generated: data=DCtPx6HskaxcSouD9H3OtDP-naAzs6HKxSek from=5d8360-8cc697 by=render-helm-chart@a82a2d
metadata:
  name: cache
  annotations:
    fn.kpt.dev/generated-by: helm:cache//ConfigMap//cache
  labels:
    team: tides
  namespace: dev
data:
  maxmemory: 64mb
