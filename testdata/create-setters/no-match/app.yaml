kind: Kiln
