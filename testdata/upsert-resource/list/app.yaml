apiVersion: v1
kind: Kiln
metadata: {name: old} # the old comment
size: 1
