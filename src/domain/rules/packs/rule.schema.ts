// The shape of a rule. What depends on the action, or counts bytes, is checked in validation.ts.
import type { Match, Pattern, Policy, Reducer, Rule } from "../rule.ts";

export interface Valid {
  readonly id: string;
  readonly match: Match;
  readonly action: Rule["action"];
  readonly reducer?: {
    readonly kind: Reducer["kind"];
    readonly strip_ansi?: boolean;
    readonly drop?: readonly Pattern[];
    readonly keep?: readonly Pattern[];
  };
  readonly transform?: { readonly kind: "line_preserving" };
  readonly success?: Policy;
  readonly failure?: Policy;
}

const MIB = 1024 * 1024;
const OUTPUTS = ["search", "diff", "test", "build", "log", "status", "list"];

function object(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return {
    type: "object",
    additionalProperties: false,
    required: Object.keys(required),
    properties: { ...required, ...optional },
  };
}

function between(minimum: number, maximum: number): object {
  return { type: "integer", minimum, maximum };
}

function words(minItems: number, maxItems: number): object {
  return { type: "array", minItems, maxItems, uniqueItems: true, items: { type: "string" } };
}

const policy = { $ref: "#/$defs/policy" };
const patterns = { $ref: "#/$defs/patterns" };

export const schema = {
  ...object(
    {
      id: { type: "string" },
      match: object(
        { program: words(1, 32) },
        { argv_prefix: words(0, 64), argv_contains_all: words(0, 64) },
      ),
      action: { enum: ["reduce", "passthrough", "transform"] },
    },
    {
      reducer: object(
        { kind: { enum: [...OUTPUTS.map((output) => `${output}_summary`), "line_filter"] } },
        { strip_ansi: { type: "boolean" }, drop: patterns, keep: patterns },
      ),
      transform: object({ kind: { enum: ["line_preserving"] } }),
      success: policy,
      failure: policy,
    },
  ),
  $defs: {
    policy: object({
      max_line_bytes: between(1, MIB),
      max_output_bytes: between(704, 4 * MIB),
      min_savings_bytes: between(0, MIB),
      min_savings_basis_points: between(0, 10_000),
    }),
    patterns: {
      type: "array",
      items: object(
        { kind: { enum: ["exact", "prefix", "suffix", "contains"] }, value: { type: "string" } },
        { case: { enum: ["sensitive", "ascii_insensitive"] }, trim: { enum: ["none", "start", "both"] } },
      ),
    },
  },
};
