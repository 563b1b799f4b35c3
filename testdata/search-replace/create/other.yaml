kind: Untouched
