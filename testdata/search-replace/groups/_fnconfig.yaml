data: {by-value-regex: '^app(-\d+)?', put-value: "8${1}", put-comment: "kpt-set: ${app}${1}"}
