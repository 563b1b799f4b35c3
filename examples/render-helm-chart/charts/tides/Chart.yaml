apiVersion: v2
name: tides
version: 0.1.0
