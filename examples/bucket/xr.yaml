apiVersion: example.org/v1
kind: XBucket
metadata:
  name: photos
spec:
  region: eu-north-1
  readers: [gallery, backup]
