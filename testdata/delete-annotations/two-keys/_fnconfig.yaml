apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {annotationKeys: "draft, example.org/reviewer"}
