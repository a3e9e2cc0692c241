export const text = { type: "string" };
export const flag = { type: "boolean" };

export function integer(minimum: number, maximum = Number.MAX_SAFE_INTEGER): object {
  return { type: "integer", minimum, maximum };
}

/** An object with these fields and no others. */
export function record(required: object, optional: object = {}): object {
  return {
    type: "object",
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}
