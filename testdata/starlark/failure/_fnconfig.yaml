apiVersion: v1
kind: ConfigMap
data:
  source: |
    ctx.resource_list["items"].clear()
    fail("too many:", ctx.resource_list["functionConfig"]["data"]["count"])
  count: 3
