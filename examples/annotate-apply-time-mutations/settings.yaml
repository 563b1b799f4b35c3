apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: dock
data:
  url: none # apply-time-mutation: http://${/v1/namespaces/dock/Service/web:$.spec.clusterIP}/tides
