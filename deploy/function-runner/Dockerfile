# Written by scripts/generate. Do not edit.
# Porch's function-runner with our binaries. docs/porch.md says how to build it.
ARG RUNNER
ARG RUNNER_HOME=/home/nonroot

FROM $RUNNER AS merged
ARG RUNNER_HOME
USER root
COPY deploy/function-runner/config.yaml deploy/function-runner/merge-config /krm/
RUN sh /krm/merge-config /krm/config.yaml $RUNNER_HOME/config.yaml >/krm/merged.yaml

FROM $RUNNER
ARG RUNNER_HOME
COPY dist/bin/admission-policy \
     dist/bin/annotate-apply-time-mutations \
     dist/bin/apply-replacements \
     dist/bin/apply-setters \
     dist/bin/create-setters \
     dist/bin/delete-annotations \
     dist/bin/enable-gcp-services \
     dist/bin/ensure-name-substring \
     dist/bin/gatekeeper \
     dist/bin/generate-configmap \
     dist/bin/generate-folders \
     dist/bin/kubeconform \
     dist/bin/kubeval \
     dist/bin/list-setters \
     dist/bin/krm-patch \
     dist/bin/remove-local-config-resources \
     dist/bin/render-hcl \
     dist/bin/search-replace \
     dist/bin/set-annotations \
     dist/bin/set-enforcement-action \
     dist/bin/set-image \
     dist/bin/set-labels \
     dist/bin/set-namespace \
     dist/bin/set-project-id \
     dist/bin/starlark \
     dist/bin/upsert-resource \
     $RUNNER_HOME/functions/krm/
COPY --from=merged /krm/merged.yaml $RUNNER_HOME/config.yaml
