{apiVersion: v1, kind: Pod, metadata: {name: a, labels: [app]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {template: {metadata: none}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: skipped}, spec: {selector: all}}
