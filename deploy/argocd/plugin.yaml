# The config management plugin for every Application whose path has a Kptfile.
apiVersion: v1
kind: ConfigMap
metadata:
  name: krm-plugin
  namespace: argocd
data:
  plugin.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ConfigManagementPlugin
    metadata:
      name: krm
    spec:
      discover:
        fileName: ./Kptfile
      generate:
        # This is where the image has krm.
        command: [/usr/local/bin/function]
        args: [render, ., --for-apply, --quiet]
