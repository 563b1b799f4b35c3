# Source: cache/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
# krm-generated: data=x6L3xYgya-KZcjwrLXD9rgOD332UaCyCXQzR from=af7dab-7cdeff by=render-helm-chart@a82a2d
metadata:
  name: cache
  annotations:
    fn.kpt.dev/generated-by: helm:cache//ConfigMap//cache
  labels:
    team: tides
  namespace: staging
data:
  maxmemory: 128mb
