// What makes a rule valid, in a source file and in a compiled pack alike.
import { YarpError } from "../../errors.ts";
import { checked } from "../../validation.ts";
import { BUILT_IN_PACK } from "../built-in/rules.ts";
import type { Match, Rule } from "../rule.ts";
import type { Valid } from "./rule.schema.ts";
import { validate } from "./rule.validator.cjs";

export const MAX_RULES = 10_000;
export const MAX_RULE_BYTES = 64 * 1024;

const MAX_ID_CHARS = 128;
const MAX_PATTERNS = 256;
const MAX_TEXT_BYTES = 4096;
const MAX_POLICY_BYTES = 4 * 1024 * 1024;
const FIELDS_OF_ACTION = {
  reduce: ["reducer", "success", "failure"],
  transform: ["transform"],
  passthrough: [],
};

export function invalid(cause: string): YarpError {
  return new YarpError("data", cause);
}

export function checkPackId(id: string): void {
  checkId(id, /^[a-z\d]+([._-][a-z\d]+)*$/, ". _ -");
  if (id === BUILT_IN_PACK.id) throw invalid(`id '${id}' belongs to the built-in rules`);
}

function checkId(id: string, form: RegExp, separators: string): void {
  if (id.length > MAX_ID_CHARS) throw invalid(`id is longer than ${MAX_ID_CHARS} characters`);
  if (!form.test(id))
    throw invalid(`id '${id}' must be a-z and 0-9, joined by single separators (${separators})`);
}

export function checkedRule(json: unknown): Rule {
  const rule = checked(validate, withoutNulls(json));
  checkId(rule.id, /^[a-z\d]+([._/-][a-z\d]+)*$/, ". _ - /");
  checkMatch(rule.match);
  const needed: readonly string[] = FIELDS_OF_ACTION[rule.action];
  for (const field of ["reducer", "transform", "success", "failure"] as const) {
    if (needed.includes(field) === (rule[field] !== undefined)) continue;
    throw invalid(`action ${rule.action} ${needed.includes(field) ? "needs" : "takes no"} ${field}`);
  }
  for (const outcome of ["success", "failure"] as const) {
    const policy = rule[outcome];
    if (policy && policy.max_line_bytes + policy.max_output_bytes > MAX_POLICY_BYTES) {
      throw invalid(`${outcome}: max_line_bytes and max_output_bytes together pass ${MAX_POLICY_BYTES}`);
    }
  }
  if (rule.reducer) checkReducer(rule.reducer);
  return rule as Rule;
}

/** As a compiled pack stores it: without defaults and empty lists. */
export function withoutDefaults(rule: Rule): Rule {
  return JSON.parse(
    JSON.stringify(rule, (key, value: unknown) => (isDefault(key, value) ? undefined : value)),
  ) as Rule;
}

/** `rules list --json` prints an absent part as null, and a rule copied from there is meant the same way. */
function withoutNulls(json: unknown): unknown {
  if (typeof json !== "object" || json === null || Array.isArray(json)) return json;
  return Object.fromEntries(
    Object.entries(json).filter(
      ([key, value]) => value !== null || !/^(reducer|transform|success|failure)$/.test(key),
    ),
  );
}

function isDefault(key: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === false || (key === "case" && value === "sensitive") || (key === "trim" && value === "none");
}

function checkMatch({ program, argv_prefix: prefix = [], argv_contains_all: contained = [] }: Match): void {
  for (const name of program) {
    checkText("match.program", name);
    if (name !== name.trim()) throw invalid(`match.program '${name}' begins or ends with a space`);
    if (/[/\\]/.test(name)) throw invalid(`match.program takes names, not a path like '${name}'`);
  }
  for (const token of prefix) checkText("match.argv_prefix", token);
  for (const token of contained) checkText("match.argv_contains_all", token);
}

function checkReducer({ kind, ...options }: NonNullable<Valid["reducer"]>): void {
  const [option] = Object.keys(options);
  if (kind !== "line_filter" && option !== undefined) throw invalid(`reducer ${kind} takes no ${option}`);
  const patterns = [...(options.drop ?? []), ...(options.keep ?? [])];
  if (patterns.length > MAX_PATTERNS)
    throw invalid(`reducer has ${patterns.length} patterns, and the limit is ${MAX_PATTERNS}`);
  for (const { value } of patterns) checkText("a pattern's value", value);
}

function checkText(field: string, text: string): void {
  const bytes = Buffer.byteLength(text);
  if (bytes < 1 || bytes > MAX_TEXT_BYTES)
    throw invalid(`${field} must have 1 to ${MAX_TEXT_BYTES} bytes, not ${bytes}`);
  if (!text.isWellFormed() || text.includes("\0")) throw invalid(`${field} holds a NUL or half a character`);
}
