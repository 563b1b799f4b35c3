apiVersion: v1
kind: ConfigMap
# krm-copied: text=883465 comments=000000 from=../base
# krm-generated: data=SAyA6E3U5zZUOGNFKgei2oiemFdlkCTKBPKE from=37e72c-07e8f7 by=include@d4e5ec
metadata:
  name: web-t7gmm8cdg4
  annotations:
    fn.kpt.dev/generated-by: include:base/ConfigMap//web
  labels:
    team: tides
  namespace: staging
data:
  CURRENCY: EUR
