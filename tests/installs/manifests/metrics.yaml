# An aggregated API in the style of metrics-server, which lives in kube-system.
apiVersion: v1
kind: ServiceAccount
metadata: {name: gauge, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gauge-auth-reader, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
- {kind: ServiceAccount, name: gauge, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "gauge:system:auth-delegator"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
- {kind: ServiceAccount, name: gauge, namespace: kube-system}
---
apiVersion: v1
kind: Service
metadata:
  name: gauge
  namespace: kube-system
  labels: {app: gauge}
spec:
  selector: {app: gauge}
  ports: [{name: https, port: 443}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gauge, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: gauge}
  template:
    metadata:
      labels: {app: gauge}
    spec:
      serviceAccountName: gauge
      priorityClassName: system-cluster-critical
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            namespaces: [kube-system]
            labelSelector:
              matchLabels: {app: gauge}
      containers:
      - {name: gauge, image: "registry.example/gauge/gauge:1"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: gauge, namespace: kube-system}
spec:
  minAvailable: 1
  selector:
    matchExpressions:
    - {key: app, operator: In, values: [gauge]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.gauge.example}
spec:
  group: gauge.example
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: gauge, namespace: kube-system}
