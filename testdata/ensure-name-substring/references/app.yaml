{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: shop}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: qa-a, namespace: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {config.kubernetes.io/depends-on: /namespaces/shop/ServiceAccount/a}}}
---
{kind: Pod, metadata: {namespace: shop}, spec: {serviceAccountName: a}}
---
{kind: Pod, metadata: {namespace: other}, spec: {serviceAccountName: a}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
subjects: [{kind: ServiceAccount, name: a}, {kind: User, name: a}, {kind: ServiceAccount, name: a, namespace: other}]
