apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
# krm-copied: text=19df8d comments=000000 from=../policies
# krm-generated: data=Tr8-VEH7AEGRDGs1SNiSoIS6hKu3k22dXGz8 from=3ebf4e-748b2f by=include@c05a01
metadata:
  name: pinned-images
  annotations:
    config.kubernetes.io/local-config: "true"
    fn.kpt.dev/generated-by: include:policies/ValidatingAdmissionPolicy.admissionregistration.k8s.io//pinned-images
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  validations:
  - expression: object.spec.containers.all(c, !c.image.endsWith(':latest'))
    message: give each image a version
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
# krm-copied: text=b17fce comments=000000 from=../policies
# krm-generated: data=AtUW6x3naVr5nX6iQQTKkIT0yCVfLJwe7fg9 from=16d502-748b2f by=include@c05a01
metadata:
  name: pinned-images
  annotations:
    config.kubernetes.io/local-config: "true"
    fn.kpt.dev/generated-by: include:policies/ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io//pinned-images
spec:
  policyName: pinned-images
  validationActions: [Deny]
