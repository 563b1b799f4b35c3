{apiVersion: v1, kind: Queue, metadata: {name: mine, annotations: {fn.kpt.dev/generated-by: "render-hcl:gen/orders"}}}
