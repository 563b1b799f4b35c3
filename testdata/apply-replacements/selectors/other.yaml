{kind: Oven, metadata: {name: elsewhere, labels: {heat: "6"}}, hosts: [HOST]}
