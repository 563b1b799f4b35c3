apiVersion: constraints.gatekeeper.sh/v1beta1
kind: RequiredOwner
metadata:
  name: owners
spec:
  enforcementAction: deny # until the audit
