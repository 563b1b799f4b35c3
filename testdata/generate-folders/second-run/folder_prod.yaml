apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Folder
metadata: {name: prod, namespace: set-by-a-later-step}
spec: {displayName: Prod}
