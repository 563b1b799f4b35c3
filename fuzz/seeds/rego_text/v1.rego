default fine := false
fine if not startswith(input.name, "x")
level := 1 if not "a" in input.list else := 2 if not f(input.b)
violation contains {"msg": "m"} if { some k, v in input; not {"a"}[v.name] }
