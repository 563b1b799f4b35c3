resources: [service.yaml]
transformers: [move.yaml]
