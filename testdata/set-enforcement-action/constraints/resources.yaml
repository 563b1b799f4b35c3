apiVersion: constraints.gatekeeper.sh/v1beta1
kind: RequiredOwner
metadata:
  name: owners
spec:
  enforcementAction: deny # until the audit
---
apiVersion: constraints.gatekeeper.sh/v1
kind: NoLatestTag
metadata: {name: main}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: main}
