// A rule as a pack spells it. Built-in rules have the same shape.
import type { LinePattern, OutputKind, RuleLimits, SummaryPolicy } from "../summary/treatment.ts";

export interface Match {
  readonly program: readonly string[];
  readonly argv_prefix?: readonly string[];
  readonly argv_contains_all?: readonly string[];
}

export interface Policy {
  readonly max_line_bytes: number;
  readonly max_output_bytes: number;
  readonly min_savings_bytes: number;
  readonly min_savings_basis_points: number;
}

export type Pattern = Pick<LinePattern, "kind" | "value"> & Partial<LinePattern>;

export type Reducer =
  | { readonly kind: `${OutputKind}_summary` }
  | {
      readonly kind: "line_filter";
      readonly strip_ansi?: boolean;
      readonly drop?: readonly Pattern[];
      readonly keep?: readonly Pattern[];
    };

export interface ReduceRule {
  readonly action: "reduce";
  readonly reducer: Reducer;
  /** Required in a pack. Built-in rules leave the sizes to the engine. */
  readonly success?: Policy;
  readonly failure?: Policy;
}

export type Rule = { readonly id: string; readonly match: Match } & (
  | ReduceRule
  | { readonly action: "passthrough" }
  | { readonly action: "transform"; readonly transform: { readonly kind: "line_preserving" } }
);

export function outputsOf({ reducer }: ReduceRule): OutputKind[] {
  return reducer.kind === "line_filter" ? [] : [reducer.kind.slice(0, -"_summary".length) as OutputKind];
}

export function limitsOf(
  { reducer, success, failure }: ReduceRule,
  restricted: boolean,
): RuleLimits | undefined {
  if (success === undefined || failure === undefined) return undefined;
  const limits = { success: summaryPolicy(success), failure: summaryPolicy(failure), restricted };
  if (reducer.kind !== "line_filter") return limits;
  const { strip_ansi: stripAnsi = false, drop = [], keep = [] } = reducer;
  return { ...limits, filter: { stripAnsi, drop: drop.map(linePattern), keep: keep.map(linePattern) } };
}

function linePattern(pattern: Pattern): LinePattern {
  return { case: "sensitive", trim: "none", ...pattern };
}

function summaryPolicy(policy: Policy): SummaryPolicy {
  return {
    maxLineBytes: policy.max_line_bytes,
    maxOutputBytes: policy.max_output_bytes,
    minSavingsBytes: policy.min_savings_bytes,
    minSavingsBasisPoints: policy.min_savings_basis_points,
  };
}
