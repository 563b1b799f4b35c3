{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {matchLabels: {x: z}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: b, annotations: {config.kubernetes.io/local-config: "true"}}}
