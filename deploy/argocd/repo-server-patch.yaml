# A strategic merge patch that gives argocd-repo-server the plugin as a sidecar. Put in your image of krm.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
      - name: krm
        image: localhost/krm-functions/krm:dev
        command: [/var/run/argocd/argocd-cmp-server]
        securityContext:
          runAsNonRoot: true
          runAsUser: 999
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: krm-plugin, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: plugin.yaml}
        # The repo-server's own /tmp must not be shared, since it holds every repository.
        - {name: krm-tmp, mountPath: /tmp}
      volumes:
      - {name: krm-plugin, configMap: {name: krm-plugin}}
      - {name: krm-tmp, emptyDir: {}}
