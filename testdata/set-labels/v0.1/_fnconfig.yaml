apiVersion: fn.kpt.dev/v1alpha1
kind: SetLabelConfig
labels: {app: tides}
