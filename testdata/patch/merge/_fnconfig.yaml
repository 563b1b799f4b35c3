apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch:
    spec:
      replicas: "3"
      template:
        spec:
          initContainers: [{name: second, image: c}]
          containers:
          - name: app
            args: [-q]
            ports: [{containerPort: 80, protocol: TCP, name: http}]
            env: [{name: MODE, value: 5}, {name: NEW, value: x}]
          volumes: null
