locals {
  spec = req.composite.spec
}

resource bucket {
  body = {
    apiVersion = "s3.example.org/v1"
    kind       = "Bucket"
    spec       = { region = spec.region }
  }

  composite status {
    body = { arn = self.resource.status.arn }
  }
}

# It waits until the bucket has an ARN.
resource policy {
  body = {
    apiVersion = "s3.example.org/v1"
    kind       = "BucketPolicy"
    spec = {
      bucket  = req.resource.bucket.status.arn
      readers = sort(spec.readers)
    }
  }
}
