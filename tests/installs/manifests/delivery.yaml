# A delivery system in the style of Flux, with a Gateway, a volume and a hook.
apiVersion: v1
kind: Namespace
metadata:
  name: courier
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: urgent-pods, namespace: courier}
spec:
  hard: {pods: "10"}
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [urgent]}
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Secret, metadata: {name: git-key, namespace: courier}}
- {apiVersion: v1, kind: Secret, metadata: {name: edge-tls, namespace: courier}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: courier}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: source, namespace: courier}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cache-disk}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  claimRef: {name: cache, namespace: courier}
  csi:
    driver: disk.example
    volumeHandle: disk-1
    nodeStageSecretRef: {name: git-key, namespace: courier}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: cache, namespace: courier}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  volumeName: cache-disk
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: source, namespace: courier}
spec:
  selector:
    matchLabels: {app: source}
  template:
    metadata:
      labels: {app: source}
    spec:
      serviceAccountName: source
      priorityClassName: urgent
      volumes:
      - name: cache
        persistentVolumeClaim: {claimName: cache}
      containers:
      - name: manager
        image: registry.example/courier/source:1
        args: ["--storage-adv-addr=source.courier.svc.cluster.local."]
---
apiVersion: v1
kind: Service
metadata: {name: source, namespace: courier}
spec:
  selector: {app: source}
  ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: allow-scraping, namespace: courier}
spec:
  podSelector:
    matchLabels: {app: source}
  ingress:
  - from: [{namespaceSelector: {}}]
  egress:
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: warm-, namespace: courier}
spec:
  template:
    spec:
      serviceAccountName: source
      restartPolicy: Never
      containers:
      - {name: warm, image: "registry.example/warm:1"}
---
apiVersion: source.courier.example/v1
kind: GitRepository
metadata: {name: fleet, namespace: courier}
spec:
  url: ssh://git@git.example/courier/fleet
  secretRef: {name: git-key}
---
apiVersion: apply.courier.example/v1
kind: Release
metadata: {name: base, namespace: courier}
spec:
  sourceRef: {kind: GitRepository, name: fleet, namespace: courier}
  valuesFrom: [{kind: ConfigMap, name: values}]
---
apiVersion: apply.courier.example/v1
kind: Release
metadata: {name: apps, namespace: courier}
spec:
  dependsOn: [{name: base}]
  sourceRef: {kind: GitRepository, name: fleet}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: courier}
spec:
  gatewayClassName: public
  listeners:
  - name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs: [{name: edge-tls}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: hooks, namespace: courier}
spec:
  parentRefs: [{name: edge, namespace: courier}]
  rules:
  - backendRefs: [{name: source, port: 80}]
