{apiVersion: fn.kpt.dev/v1alpha1, kind: GenConfigMap, metadata: {name: p}, data: [{type: gotmpl, key: a, value: "{{ if .a }}"}]}
