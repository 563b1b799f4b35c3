data: {by-path: spec.ports.0.port, put-value: 80, put-comment: http, by-file-path: "**/a*.yaml"}
