apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
metadata:
  name: scale
  annotations:
    config.kubernetes.io/local-config: "true"
params:
  least: 3
source: |
  load("krmfn.star", "krmfn")

  least = ctx.resource_list["functionConfig"]["params"]["least"]
  for item in ctx.resource_list["items"]:
      if krmfn.match_gvk(item, "apps/v1", "Deployment"):
          item["spec"]["replicas"] = max(item["spec"].get("replicas", 1), least)
