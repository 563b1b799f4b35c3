apiVersion: s3.example.org/v1
kind: Bucket
metadata:
  name: photos-x7k2p
  annotations:
    crossplane.io/composition-resource-name: bucket
spec:
  region: eu-north-1
status:
  arn: arn:aws:s3:::photos-x7k2p
