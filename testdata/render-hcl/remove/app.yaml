{kind: Queue, metadata: {name: orders, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/orders"}}}
---
{kind: Queue, metadata: {name: anothers, annotations: {fn.kpt.dev/generated-by: "render-hcl:other/orders"}}}
---
{kind: ConfigMap, metadata: {name: not-hcl, annotations: {fn.kpt.dev/generated-by: gen//orders}}}
