kind: Kiln
plain: app
quoted: "app-1"
flow: {a: [app]}
password: app
