data: {replicas: 3, zones: "[south, north]", db-password: hunter2}
