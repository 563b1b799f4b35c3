apiVersion: v1
kind: ConfigMap
metadata: {name: setters}
data:
  zones: 3 # not quoted
  project-id: "" # fill this in
