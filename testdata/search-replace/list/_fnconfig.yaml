data: {by-path: "**.zones", put-comment: "kpt-set: ${zones}"}
