apiVersion: fn.kpt.dev/v1alpha1
kind: GenerateConfigMap
metadata: {name: gen}
configMapGenerator: [{name: tides, envs: [site.evn]}]
contents: {site.env: A=1}
