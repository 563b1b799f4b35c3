{apiVersion: fn.kpt.dev/v1alpha1, kind: RenderHcl, metadata: {name: dev-gen}}
---
{apiVersion: v1, kind: Queue, metadata: {name: dev-orders, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/orders"}}}
---
{apiVersion: v1, kind: Queue, metadata: {name: others, annotations: {fn.kpt.dev/generated-by: "render-hcl:other/orders"}}}
