{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: top, annotations: {internal.config.kubernetes.io/package-path: /top}}}
---
{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: sub, annotations: {internal.config.kubernetes.io/package-path: /top/sub}}}
