apiVersion: v1
kind: ConfigMap
# krm-generated: data=LOc3f0smu3JRjlkE3CDAQcIHXPIF31VhuNW3 from=37e72c-6f6308 by=generate-configmap@50675a
metadata:
  name: web-t7gmm8cdg4
  annotations:
    fn.kpt.dev/generated-by: settings//web
data:
  CURRENCY: EUR
