# Written by scripts/generate. Do not edit.
# Porch's function-runner with our binaries. docs/porch.md says how to build it.
ARG RUNNER
FROM $RUNNER
ARG RUNNER_HOME=/home/nonroot
COPY dist/bin/apply-replacements \
     dist/bin/generate-configmap \
     dist/bin/set-labels \
     dist/bin/set-namespace \
     dist/bin/starlark \
     $RUNNER_HOME/functions/
COPY deploy/function-runner/config.yaml $RUNNER_HOME/config.yaml
