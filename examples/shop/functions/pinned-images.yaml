apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
metadata:
  name: pinned-images
  annotations:
    config.kubernetes.io/local-config: "true"
source: |
  for item in ctx.resource_list["items"]:
      if item["kind"] == "Deployment":
          for container in item["spec"]["template"]["spec"]["containers"]:
              if ":" not in container["image"] or container["image"].endswith(":latest"):
                  fail("pin the image of", container["name"])
