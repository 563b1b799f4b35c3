apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: requireowner}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: RequireOwner
metadata: {name: all}
