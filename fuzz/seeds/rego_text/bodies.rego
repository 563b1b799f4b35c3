f(x) = {"v": y} { x == 1; y := "a" } { x == 2; y := `b` }
g(x) = 1 { not f(x) } else = 2 { true }
violation[{ # head
  "msg": m}] { m := f(1).v }
{ m := f(2).v }
