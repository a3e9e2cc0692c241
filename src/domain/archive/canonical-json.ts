import { RequestRejected } from "./rejection.ts";

/** Above any real tool input or result, and far below what overflows a stack. */
export const MAX_JSON_DEPTH = 1000;

/**
 * The RFC 8785 form of parsed JSON, except that a lone surrogate stays as an escape.
 * The RFC and its libraries refuse one, but hosts do cut strings mid-character.
 */
export function canonicalJson(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (depth === MAX_JSON_DEPTH) throw new RequestRejected(`JSON is nested over ${MAX_JSON_DEPTH} deep`);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, depth + 1)).join(",")}]`;
  const record = value as Record<string, unknown>;
  let members = "";
  for (const key of Object.keys(record).sort()) {
    if (record[key] === undefined) continue;
    members += `${members && ","}${JSON.stringify(key)}:${canonicalJson(record[key], depth + 1)}`;
  }
  return `{${members}}`;
}

/** Whether two values have one canonical form. It costs far less than making either. */
export function sameJson(left: unknown, right: unknown, depth = 0): boolean {
  if (left === right) return true;
  if (typeof left !== "object" || typeof right !== "object" || left === null || right === null) return false;
  if (depth === MAX_JSON_DEPTH || Array.isArray(left) !== Array.isArray(right)) return false;
  const [ours, theirs] = [left as Record<string, unknown>, right as Record<string, unknown>];
  const keys = Object.keys(ours);
  return (
    keys.length === Object.keys(theirs).length &&
    keys.every((key) => Object.hasOwn(theirs, key) && sameJson(ours[key], theirs[key], depth + 1))
  );
}
