# The kiln.
kind: Kiln
spec:
  size: 1 # litres
  name: 'a'
  version: 1.10
  mask: 0x1F
  since: 2020-01-02
  # This comment goes too.
  dropped: true
  zones:
  - a # first
  - b # second
  shelves:
  - {name: low}
  # The best shelf.
  - name: top # dry
  door: &door {heat: 1}
  copy: *door
---
# The oven.
kind: Oven
---
kind: Gone
