{kind: Kiln, metadata: {name: first, labels: {heat: "6"}}, hosts: [HOST, HOST_PORT, B1, B2]}
---
{kind: Kiln, metadata: {name: cool, labels: {heat: "5"}}, hosts: [HOST]}
---
{kind: Oven, metadata: {name: spare, labels: {heat: "6"}}, hosts: [HOST]}
