extends: [recommended-strict]
telemetry: "off"
apis:
  tallyhouse:
    root: openapi.yaml
    x-openapi-ts:
      output: src/contract/generated.ts
rules:
  # Every operation documents its refusals once, under `default`.
  operation-4xx-response: "off"
