apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch:
  - {op: test, path: /spec/replicas, value: 1}
  - {op: replace, path: /spec/replicas, value: 2}
  - {op: add, path: "/spec/template/spec/containers/[name=app]/args/-", value: -v}
  - {op: add, path: "/spec/template/spec/containers/[name=app]/args/-", value: b}
  - {op: replace, path: "/spec/template/spec/containers/[name=app]/args/[=a]", value: c}
  - {op: add, path: "/spec/template/spec/containers/[name=app]/env/-", value: {name: MODE, value: fast}}
  - {op: remove, path: "/spec/template/spec/initContainers/[name=first]"}
  - {op: move, from: "/spec/template/spec/containers/[name=app]/ports", path: "/spec/template/spec/initContainers/[name=second]/ports"}
  - {op: copy, from: /metadata/name, path: /metadata/annotations/example.org~1app}
