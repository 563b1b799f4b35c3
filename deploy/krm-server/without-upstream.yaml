# Without --upstream, the server writes the status and the finalizer of each FunctionConfig.
# To give it those rights, remove both annotations.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: krm-server-writer
  namespace: porch-fn-system
  annotations:
    config.kubernetes.io/local-config: "true"
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [functionconfigs, functionconfigs/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: krm-server-writer
  namespace: porch-fn-system
  annotations:
    config.kubernetes.io/local-config: "true"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: krm-server-writer}
subjects:
- {kind: ServiceAccount, name: krm-server, namespace: porch-system}
