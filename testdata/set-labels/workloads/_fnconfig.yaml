apiVersion: v1
kind: ConfigMap
data: {tier: web, app: tides, release: 1.10, debug: on, note: null}
