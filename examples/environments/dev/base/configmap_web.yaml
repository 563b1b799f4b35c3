apiVersion: v1
kind: ConfigMap
# krm-copied: text=883465 comments=000000 from=../base
# krm-generated: data=2I4pqGSTExTkB_wNjTTyC5oFwKb_lo2VnpCq from=37e72c-b64915 by=include@d4e5ec
metadata:
  name: web-t7gmm8cdg4
  annotations:
    fn.kpt.dev/generated-by: include:base/ConfigMap//web
  labels:
    team: tides
  namespace: dev
data:
  CURRENCY: EUR
