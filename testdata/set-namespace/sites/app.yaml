apiVersion: v1
kind: Namespace
metadata:
  name: old # renamed
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
  annotations:
    config.kubernetes.io/depends-on: /Namespace/old, clay.example/namespaces/old/Kiln/named,/namespaces/old/Pod/absent
---
{apiVersion: clay.example/v1, kind: Kiln, metadata: {name: named, namespace: old}}
---
{apiVersion: clay.example/v1, kind: Kiln, metadata: {name: unnamed}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: b}
subjects:
- {kind: ServiceAccount, name: a, namespace: kube-system}
- {kind: Group, name: g}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a}, spec: {service: {name: s}}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c}, spec: {conversion: {strategy: None}}}
