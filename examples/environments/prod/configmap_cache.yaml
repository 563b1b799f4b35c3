# Source: cache/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
# krm-generated: data=g4HNmTDJ6CnlrzHyUaULCRZJFTH9WCIa3Sd7 from=3e0abf-b8a185 by=render-helm-chart@a82a2d
metadata:
  name: cache
  annotations:
    fn.kpt.dev/generated-by: helm:cache//ConfigMap//cache
  labels:
    team: tides
  namespace: prod
data:
  maxmemory: 512mb
