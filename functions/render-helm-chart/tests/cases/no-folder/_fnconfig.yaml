apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata: {name: charts}
helmCharts: [{name: web}]
