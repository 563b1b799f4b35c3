# An operator in the style of cert-manager: webhooks with an injected CA, and a lease in kube-system.
apiVersion: v1
kind: Namespace
metadata:
  name: notary
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: seals.notary.example
  annotations:
    cert-manager.io/inject-ca-from-secret: notary/notary-webhook-ca
spec:
  group: notary.example
  scope: Namespaced
  names: {kind: Seal, plural: seals}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: notary-webhook, namespace: notary, path: /convert}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: A seal is checked at notary-webhook.notary.svc.
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: notary, namespace: notary}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleList
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: "notary:leader", namespace: kube-system}
  rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [notary-leader], verbs: [get, update]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: notary-token, namespace: notary}
  rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [notary], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "notary:leader", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "notary:leader"}
subjects:
- {apiGroup: "", kind: ServiceAccount, name: notary, namespace: notary}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: notary-injector}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [notary-webhook]
  verbs: [update]
---
apiVersion: v1
kind: Service
metadata: {name: notary-webhook, namespace: notary}
spec:
  selector: {app: webhook}
  ports: [{port: 443, targetPort: 10250}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notary-webhook, namespace: notary}
spec:
  selector:
    matchLabels: {app: webhook}
  template:
    metadata:
      labels: {app: webhook}
    spec:
      serviceAccount: notary
      serviceAccountName: notary
      containers:
      - name: webhook
        image: registry.example/notary/notary-webhook:1
        args:
        - --leader-election-namespace=kube-system
        - --serving-dns-names=notary-webhook.$(POD_NAMESPACE).svc
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: self-signed, namespace: notary}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: notary}
spec:
  secretName: serving-tls
  issuerRef: {name: self-signed}
  dnsNames: [notary-webhook.notary.svc, notary-webhook.notary.svc.cluster.local]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: notary-webhook
  annotations:
    cert-manager.io/inject-ca-from: notary/serving
webhooks:
- name: seals.notary.example
  sideEffects: None
  admissionReviewVersions: [v1]
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [notary]}
  clientConfig:
    service: {name: notary-webhook, namespace: notary}
