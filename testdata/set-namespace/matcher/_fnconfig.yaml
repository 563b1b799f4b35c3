apiVersion: fn.kpt.dev/v1alpha1
kind: SetNamespace
namespace: shop
namespaceMatcher: example
additionalNamespaceFields:
- {kind: Kiln, path: spec/stores/namespace}
