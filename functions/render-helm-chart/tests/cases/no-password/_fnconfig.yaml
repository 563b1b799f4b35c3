apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata: {name: charts}
helmCharts: [{chartArgs: {name: web, auth: {kind: Secret, name: login}}}]
