apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.pots.example
spec:
  group: pots.example
  names: {kind: Kiln, plural: kilns}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [celsius, fuel]
            properties:
              celsius: {type: integer, maximum: 1400}
              fuel: {type: string, enum: [gas, wood], default: gas}
