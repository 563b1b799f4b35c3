{kind: Queue, metadata: {name: alone, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/alone"}}}
---
{kind: Queue, metadata: {name: grouped, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/grouped"}}}
---
{kind: Queue, metadata: {name: gone, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/gone"}}}
---
kind: Queue
metadata:
  name: inner-0
  annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/inner-0", hcl.fn.crossplane.io/collection-base-name: inner}
---
kind: Queue
metadata:
  name: many-0
  annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/many-0", hcl.fn.crossplane.io/collection-base-name: many}
