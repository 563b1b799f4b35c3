apiVersion: v1
kind: ConfigMap
metadata:
  name: tides-6g9d4m7844
  namespace: shop
  annotations: {fn.kpt.dev/generated-by: gen//tides}
data:
  LEVEL: low # stays
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: gone-6ct58987ht, annotations: {fn.kpt.dev/generated-by: gen//gone}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: manual}, data: {z: "1"}, binaryData: {b: AA==}}
---
{kind: Kiln, metadata: {name: k, namespace: shop}, settings: [tides-6g9d4m7844, gone-6ct58987ht, manual]}
---
kind: Role
metadata:
  annotations: {config.kubernetes.io/depends-on: /namespaces/shop/ConfigMap/tides}
rules:
- {resources: [configmaps], resourceNames: [tides]}
- {resources: [secrets], resourceNames: [tides]}
