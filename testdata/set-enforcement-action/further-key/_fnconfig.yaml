apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {enforcementAction: warn, kind: RequiredOwner}
