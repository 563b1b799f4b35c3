apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: memory-limit
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [CREATE, UPDATE]
  variables:
  - name: large
    expression: >-
      object.spec.template.spec.containers.filter(c,
        quantity(c.resources.limits.memory).isGreaterThan(quantity('1Gi')))
  validations:
  - expression: size(variables.large) == 0
    messageExpression: "'over 1Gi of memory: ' + variables.large.map(c, c.name).join(', ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: memory-limit
spec:
  policyName: memory-limit
  validationActions: [Deny]
