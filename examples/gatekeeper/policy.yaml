apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: trustedregistry
spec:
  crd:
    spec:
      names:
        kind: TrustedRegistry
      validation:
        openAPIV3Schema:
          type: object
          properties:
            prefix:
              type: string
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package trustedregistry

      violation[{"msg": msg}] {
        image := input.review.object.spec.template.spec.containers[_].image
        not startswith(image, input.parameters.prefix)
        msg := sprintf("%v does not come from %v", [image, input.parameters.prefix])
      }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TrustedRegistry
metadata:
  name: our-registry
spec:
  match:
    kinds:
    - apiGroups: [apps]
      kinds: [Deployment]
  parameters:
    prefix: registry.example.com/
