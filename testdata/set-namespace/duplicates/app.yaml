{apiVersion: v1, kind: Pod, metadata: {name: both-move, namespace: a}}
---
{apiVersion: v1, kind: Pod, metadata: {name: both-move, namespace: b}}
---
{apiVersion: v1, kind: Pod, metadata: {name: one-moves, namespace: shop}}
---
{apiVersion: v1, kind: Pod, metadata: {name: one-moves}}
---
{apiVersion: v1, kind: Pod, metadata: {name: twins-before, namespace: a}}
---
{apiVersion: v1, kind: Pod, metadata: {name: twins-before, namespace: a}}
