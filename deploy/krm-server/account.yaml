apiVersion: v1
kind: ServiceAccount
metadata:
  name: krm-server
  namespace: porch-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: krm-server
  namespace: porch-fn-system
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [functionconfigs]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: krm-server
  namespace: porch-fn-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: krm-server}
subjects:
- {kind: ServiceAccount, name: krm-server, namespace: porch-system}
