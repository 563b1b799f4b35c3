# A strategic merge patch that gives argocd-repo-server the plugin as a sidecar. Put in your image of krm,
# and the image of Argo CD that you run.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      initContainers:
      # render-helm-chart runs helm, which Argo CD's image has and krm's does not.
      - name: krm-copy-helm
        image: quay.io/argoproj/argocd:latest
        command: [/bin/cp, /usr/local/bin/helm, /opt/krm/bin/helm]
        securityContext:
          runAsNonRoot: true
          runAsUser: 999
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: krm-helm, mountPath: /opt/krm/bin}
      containers:
      - name: krm
        image: localhost/krm-functions/krm:dev
        command: [/var/run/argocd/argocd-cmp-server]
        env:
        - {name: PATH, value: "/opt/krm/bin:/usr/local/bin"}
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
        - {name: krm-helm, mountPath: /opt/krm/bin, readOnly: true}
        # The repo-server's own /tmp must not be shared, since it holds every repository.
        - {name: krm-tmp, mountPath: /tmp}
      volumes:
      - {name: krm-plugin, configMap: {name: krm-plugin}}
      - {name: krm-helm, emptyDir: {}}
      - {name: krm-tmp, emptyDir: {}}
