import type { ErrorObject, ValidateFunction } from "ajv";
import { YarpError } from "./errors.ts";

const MAX_KEY_CHARS = 60;

/** Throws a `YarpError` of kind `data` that names the key at fault, and never quotes a value. */
export function checked<T>(isValid: ValidateFunction<T>, json: unknown, what?: string): T {
  if (isValid(json)) return json;
  const fault = describe(isValid.errors?.[0] as ErrorObject);
  throw new YarpError("data", what === undefined ? fault : `invalid ${what}: ${fault}`);
}

function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const field = instancePath.slice(1).replaceAll("/", ".");
  const member = (name: unknown): string => `${field}${field && "."}${String(name).slice(0, MAX_KEY_CHARS)}`;
  if (keyword === "additionalProperties") return `unknown key ${member(params.additionalProperty)}`;
  if (keyword === "required") return `${member(params.missingProperty)} is missing`;
  if (keyword === "discriminator") return `unknown ${member(params.tag)}`;
  if (keyword === "const") return `${field} must be ${String(params.allowedValue)}`;
  if (keyword === "enum") return `${field} must be ${(params.allowedValues as unknown[]).join(" or ")}`;
  if (keyword === "uniqueItems") return `${field} lists the same item twice`;
  return `${field || "it"} ${message?.replace("NOT", "not")}`;
}
