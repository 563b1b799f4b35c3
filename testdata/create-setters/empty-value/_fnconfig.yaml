data: {app: ""}
