data: {app: web, site: website, n: 3, same: 3, file: app.yaml, ignored: "a: b", token: hunter2}
