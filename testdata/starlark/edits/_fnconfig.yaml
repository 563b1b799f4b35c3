apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
source: |
  load("time.star", "time")
  kiln, oven, gone = ctx.resource_list["items"]
  print(kiln["metadata"]["annotations"]["config.kubernetes.io/path"], type(kiln["spec"]["since"]))
  spec = kiln["spec"]
  spec["size"] = 6 / 2
  spec["name"] = "on"
  spec["since"] += time.hour
  spec.pop("dropped")
  spec["zones"] = ["new", "b", "a"]
  spec["shelves"] = [spec["shelves"][1], {"z": 1, "a": "two\nlines\n"}]
  spec["copy"]["heat"] = 2
  oven["moved"] = spec["shelves"][0]
  ctx.resource_list["items"] = (oven, kiln, {"apiVersion": "v1", "kind": "New", "metadata": {"name": "n"}})
