kind: ConfigMap
data:
  app.json: '{"z": 1.50, "db": {"host": 1}}'
  app.yaml: |
    # kept
    inner: '{"a": "old"}'
    ---
    second: document
  script: |
    a: old
    run: |
      make
  indented: "  a: old\n  b: 2\n"
