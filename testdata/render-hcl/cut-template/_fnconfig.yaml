apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHcl
metadata: {name: gen}
composite: {stage: null}
source: |
  locals { host = "db-${req.composite.stage}.example.org" }
  resource orders { body = { apiVersion = "v1", kind = "Queue", host = host } }
