# Written by scripts/generate. Do not edit.
# Porch's function-runner with our binaries. docs/porch.md says how to build it.
ARG RUNNER
FROM $RUNNER
ARG RUNNER_HOME=/home/nonroot
COPY dist/bin/apply-replacements \
     dist/bin/apply-setters \
     dist/bin/create-setters \
     dist/bin/ensure-name-substring \
     dist/bin/generate-configmap \
     dist/bin/kubeconform \
     dist/bin/list-setters \
     dist/bin/remove-local-config-resources \
     dist/bin/render-hcl \
     dist/bin/search-replace \
     dist/bin/set-annotations \
     dist/bin/set-image \
     dist/bin/set-labels \
     dist/bin/set-namespace \
     dist/bin/starlark \
     dist/bin/upsert-resource \
     $RUNNER_HOME/functions/
COPY deploy/function-runner/config.yaml $RUNNER_HOME/config.yaml
