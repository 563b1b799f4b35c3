kind: Kiln
metadata:
  labels:
    n: a # kpt-set: ${n}
plain: a   # kpt-set: ${n}
quoted: 'a' # kpt-set: ${n}
tagged: !!str 5 # kpt-set: ${n}
block: | # kpt-set: ${lines}
  old
grows: a # kpt-set: ${lines}
unsafe: a # kpt-set: ${text}
emptied: a # kpt-set: ${empty}
partly: x-y-z # kpt-set: ${kept}-${home}
login: a # kpt-set: ${password}
shared: &shared
  size: &size 1 # kpt-set: ${n}
aliases: [*size, *shared]
zones: [a] # kpt-set: ${zones}
real: # kpt-set: ${real}
  - old
none: # kpt-set: ${none}
- old
omitted: # kpt-set: ${n}
map: {a: 1} # kpt-set: ${n}
tight: a #kpt-set: ${n}
other: a # kpt-set: ${absent}
