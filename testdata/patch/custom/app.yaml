apiVersion: kilns.example/v1
kind: Kiln
metadata:
  name: k
spec:
  shelves:
  - {name: top, heat: 1}
  - {name: low, heat: 2}
  cones:
  - {id: 1, heat: 1}
  - {id: 2, heat: 2}
  glazes:
  - {name: red}
  - {name: blue}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.kilns.example
spec:
  group: kilns.example
  names: {kind: Kiln}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              cones: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}
