image: nginx:1.27 # kpt-set: ${image}:${tag}
ratio: 0.5 # kpt-set: ${ratio}
debug: true # kpt-set: ${debug}
nothing: null # kpt-set: ${nothing}
twice: a-b # kpt-set: ${twice}-${twice}
unreadable: x- # kpt-set: ${a}-${b}
hosts: # kpt-set: ${hosts}
- b
- {map: 1}
- a
notAMark: # kpt-set: ${map}
  a: 1
---
kind: Secret
stringData:
  user: admin # kpt-set: ${user}
