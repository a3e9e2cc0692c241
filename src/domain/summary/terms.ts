import type { ShorteningKind } from "../archive/stored-result.ts";
import { DEFAULT_OUTPUT_LIMITS } from "../config/config.ts";
import type { Ending } from "./shortener.ts";
import type { OutputKind, RuleLimits, Treatment } from "./treatment.ts";

/** What one result's shortening must keep to, known from sizes alone, before any line is read. */
export interface Terms {
  readonly kind: ShorteningKind;
  readonly outputs: readonly OutputKind[];
  readonly rule: RuleLimits | undefined;
  readonly file: { readonly path: string; readonly firstLine?: number } | undefined;
  /** The whole result would fit, so only lines that are known to be routine may go. */
  readonly fits: boolean;
  /** The most that the shortened result may take. */
  readonly maxBytes: number;
  /** What a rule would have it take; diagnostics go past it under a restricted rule. */
  readonly ruleBytes: number;
  readonly maxLineBytes: number;
  /** A shortened result that is larger than this does not replace the original. */
  readonly worthwhileBytes: number;
}

const LEAST_CAP_BYTES = 1024;
/** Less than this is not worth a marker, nor the chance that the model wanted a line. */
const [LEAST_SAVINGS_BYTES, LEAST_SAVINGS_SHARE] = [200, 0.2];
const LEAST_SUMMARY_BYTES = 250;

/** Within the cap, a search, diff, listing or log is what was asked for, whatever comes beside it. */
function hasRoutineLines(outputs: readonly OutputKind[]): boolean {
  return (
    outputs.length > 0 && outputs.every((kind) => kind === "test" || kind === "build" || kind === "status")
  );
}

/** Undefined when the result stays as it is. A `cap` of 0 is none. */
export function termsFor(
  treatment: Exclude<Treatment, { kind: "recovery" }>,
  cap: number,
  sourceBytes: number,
  { hostBytes, outcome }: Ending,
): Terms | undefined {
  const summary = treatment.kind === "summary" ? treatment : undefined;
  const rule = summary?.rule;
  const policy = outcome === "success" ? rule?.success : rule?.failure;
  const isOverCap = cap > 0 && hostBytes > cap;
  // A host's short preview of a long output gives way to a better one, but never to a longer one.
  const isPreview = !isOverCap && cap > 0 && sourceBytes > cap && hostBytes > LEAST_CAP_BYTES;
  const ruleBytes = policy?.maxOutputBytes ?? Infinity;
  const mustShorten = isOverCap || isPreview || hostBytes > ruleBytes;
  const savings = policy
    ? Math.max(policy.minSavingsBytes, (hostBytes * policy.minSavingsBasisPoints) / 10_000, 1)
    : Math.max(LEAST_SAVINGS_BYTES, hostBytes * LEAST_SAVINGS_SHARE);
  const worthwhileBytes = isOverCap ? Infinity : hostBytes - (mustShorten ? 1 : savings);
  const mayShorten = summary && (rule !== undefined || hasRoutineLines(summary.outputs));
  if (!mustShorten && !(mayShorten && worthwhileBytes >= LEAST_SUMMARY_BYTES)) return undefined;
  const uncapped = mustShorten ? Math.max(ruleBytes, DEFAULT_OUTPUT_LIMITS.cap_bytes) : Infinity;
  const room = isPreview ? hostBytes - 1 : cap || uncapped;
  return {
    kind: treatment.kind,
    outputs: treatment.kind === "cap" ? treatment.hints : (summary?.outputs ?? []),
    rule,
    file: treatment.kind === "file-view" ? treatment : undefined,
    fits: !mustShorten && sourceBytes <= room,
    maxBytes: rule?.restricted ? room : Math.min(room, ruleBytes),
    ruleBytes,
    maxLineBytes: policy?.maxLineBytes ?? Infinity,
    worthwhileBytes,
  };
}
