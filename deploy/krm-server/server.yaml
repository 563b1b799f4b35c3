apiVersion: apps/v1
kind: Deployment
metadata:
  name: krm-server
  namespace: porch-system
spec:
  selector:
    matchLabels: {app: krm-server}
  template:
    metadata:
      labels: {app: krm-server}
    spec:
      serviceAccountName: krm-server
      terminationGracePeriodSeconds: 130 # above --timeout and the sleep below
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: server
        image: localhost/krm-functions/krm:dev # kpt-set: ${image}
        args:
        - serve
        - --address=0.0.0.0:9445
        - --metrics-address=0.0.0.0:9464
        - --pod-namespace=porch-fn-system
        - --upstream=function-runner:9445 # kpt-set: --upstream=${upstream}
        # The memory limit below must hold this many scripts of this size, each with 512 MiB more for its stack.
        - --concurrency=4
        - --script-memory=512
        ports:
        - {name: grpc, containerPort: 9445}
        - {name: metrics, containerPort: 9464}
        readinessProbe:
          grpc: {port: 9445}
        # Clients connect again often, and may be sent here until the Service has dropped this pod.
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        resources:
          requests: {cpu: 250m, memory: 256Mi}
          limits: {memory: 5Gi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
metadata:
  name: krm-server
  namespace: porch-system
spec:
  selector: {app: krm-server}
  ports:
  - {name: grpc, port: 9445, appProtocol: kubernetes.io/h2c}
  - {name: metrics, port: 9464}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: krm-server
  namespace: porch-system
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: krm-server}
  minReplicas: 2
  maxReplicas: 8
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 80}
---
# The protocol has no authentication, so only Porch's namespace may call.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: krm-server
  namespace: porch-system
spec:
  podSelector:
    matchLabels: {app: krm-server}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector: {}
    ports:
    - port: 9445
  - ports:
    - port: 9464
