{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: top, annotations: {internal.config.kubernetes.io/package-path: /top}}}
---
{apiVersion: v1, kind: Queue, metadata: {name: orders, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/orders", internal.config.kubernetes.io/package-path: /top/sub}}}
