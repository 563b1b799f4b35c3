# Reading a file unpacks the outer List, so the function sees the inner one.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: List
  items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {port: 80}}
  - text
