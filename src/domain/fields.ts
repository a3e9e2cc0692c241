export type Fields = Readonly<Record<string, unknown>>;

/** The fields of JSON that another program wrote, or none if it is not an object. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}
