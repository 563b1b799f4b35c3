{apiVersion: v1, kind: Shop, metadata: {name: a}}
---
{apiVersion: v1, kind: Shop, metadata: {name: b}}
