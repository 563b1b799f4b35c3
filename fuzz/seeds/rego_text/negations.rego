violation[{"msg": msg}] {
  not startswith(input.name, # why
    "a") with input as {"name": `b`}
  not count([x | not f(input.items[x])]) == (input.most + 1) * 2
  every x in [1, 2] { not input.a[input.b[x]] }
  (input.a == 1)
  msg := sprintf("%v and %03d", [input.name, 1])
}
