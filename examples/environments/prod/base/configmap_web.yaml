apiVersion: v1
kind: ConfigMap
# krm-copied: text=883465 comments=000000 from=../base
# krm-generated: data=8F3HPrp4D2AK06ArGwNY6XFINVbLs-KI9Jo6 from=37e72c-748b2f by=include@d4e5ec
metadata:
  name: web-t7gmm8cdg4
  annotations:
    fn.kpt.dev/generated-by: include:base/ConfigMap//web
  labels:
    team: tides
  namespace: prod
data:
  CURRENCY: EUR
