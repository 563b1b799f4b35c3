{apiVersion: clay.example/v1, kind: Kiln, metadata: {name: k, annotations: {config.kubernetes.io/local-config: "true"}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: ours}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: b}
subjects:
- {kind: ServiceAccount, name: default}
- {kind: ServiceAccount, name: ours, namespace: old}
- {kind: ServiceAccount, name: theirs, namespace: old}
