apiVersion: fn.kpt.dev/v1alpha1
kind: RequireOwner
owner: tides
others: [kilns]
