export interface Valid {
  readonly schema_version: 1;
  readonly id: string;
  readonly rules: readonly string[];
}

export const schema = {
  type: "object",
  additionalProperties: false,
  required: ["schema_version", "id", "rules"],
  properties: {
    schema_version: { enum: [1] },
    id: { type: "string" },
    rules: { type: "array", minItems: 1, maxItems: 10_000, uniqueItems: true, items: { type: "string" } },
  },
};
