data: {app: "[a"}
