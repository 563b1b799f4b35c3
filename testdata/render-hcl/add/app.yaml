{apiVersion: example.org/v1, kind: Shop, metadata: {name: shop}, spec: {queues: [orders], durable: yes}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {role: broker}}, data: {host: a.internal}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {host: b.internal}}
