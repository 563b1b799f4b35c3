apiVersion: fn.kpt.dev/v1alpha1
kind: SetAnnotations
annotations: {b: 1.10, a: }
additionalAnnotationFields: [{path: metadata/annotations}, {kind: Kiln, path: shelves/notes, create: true}]
