{apiVersion: v1, kind: Queue, metadata: {name: orders}}
