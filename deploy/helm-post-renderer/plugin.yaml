# Helm 4 takes a post-renderer only as a plugin. This one runs the `krm` on the PATH.
apiVersion: v1
type: postrenderer/v1
name: krm
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: krm
