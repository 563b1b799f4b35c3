apiVersion: example.org/v1
kind: Kiln
metadata:
  name: main
  namespace: dock
spec:
  ports:
  - 80
  - 0 # apply-time-mutation: ${example.org/namespaces/dock/Gate/north:$.status.ports[0]}
  first: &site
    example.org/url: none # apply-time-mutation: http://${/v1/namespaces/dock/Service/web:$.spec.clusterIP}/${path}
  second:
    <<: *site
  list: [] # apply-time-mutation: ${/v1/namespaces/dock/Service/web:$.spec.clusterIP}
