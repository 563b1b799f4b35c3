data: {app: web}
