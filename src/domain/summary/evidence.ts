/** From the lines of one source to everything that might be shown of it. */
import { DEFAULT_OUTPUT_LIMITS } from "../config/config.ts";
import { FILL, indexEdges, runEdges, sureLines, textEdges, viewEdges } from "./edges.ts";
import { commitPicks } from "./formats/commits.ts";
import { diffPicks } from "./formats/diff.ts";
import { FEW } from "./formats/findings.ts";
import { oddRecordPicks } from "./formats/json.ts";
import { listingPicks } from "./formats/listing.ts";
import { looksLikeDocument, outlinePicks } from "./formats/outline.ts";
import { diagnosticLines, isMostlyRun, readRun, runPicks, withoutRoutine } from "./formats/run.ts";
import { searchPicks } from "./formats/search.ts";
import { type Line, opening } from "./line.ts";
import { type Part, partsOf } from "./parts.ts";
import { backwards, firstFilled, type Pick, stretch } from "./pick.ts";
import { passesFilter } from "./rule-filter.ts";
import type { Terms } from "./terms.ts";
import type { Outcome, RuleLimits } from "./treatment.ts";

const USUAL_BYTES = DEFAULT_OUTPUT_LIMITS.cap_bytes;
const IS_LOG = /\.(?:log(?:\.\d+)?|out|output)$/;
const MAY_BE_LOG = /\.(?:txt|jsonl)$|(?:^|\/)[^./]*$/;
const LETTER = /\p{L}/u;

export function picksFor(lines: readonly Line[], terms: Terms, outcome: Outcome): Pick[] {
  const budget = Number.isFinite(terms.maxBytes) ? terms.maxBytes : USUAL_BYTES;
  if (terms.file) return viewPicks(lines, terms.file.path, budget);
  if (terms.rule) return rulePicks(lines, terms, terms.rule, outcome, budget);
  return terms.fits ? routineFreePicks(lines, outcome) : outputPicks(lines, terms, outcome, budget);
}

function routineFreePicks(lines: readonly Line[], outcome: Outcome): Pick[] {
  const run = readRun(lines);
  // A failure that no line explains may be explained by any.
  const isUnexplained = outcome === "failure" && run.failures.length === 0;
  const kept = isUnexplained ? lines : [...withoutRoutine(run), ...firstFilled(backwards(lines), 1)];
  return kept.map((line) => ({ lines: [line], worth: Infinity, width: line.bytes * 4 }));
}

function outputPicks(
  lines: readonly Line[],
  { kind, outputs }: Terms,
  outcome: Outcome,
  budget: number,
): Pick[] {
  // Columns of numbers have no format to find.
  if (!lines.some((line) => LETTER.test(opening(line)))) return textEdges(lines, budget);
  const mayRun = outputs.includes("test") || outputs.includes("build");
  const parts = partsOf(lines, outputs, mayRun, outcome === "failure");
  const linesIn = (format: Part["format"]): Line[] =>
    parts.flatMap((part) => (part.format === format ? part.lines : []));
  const [text, diff] = [linesIn("text"), linesIn("diff")];
  const commits = commitPicks(text, diff.length > 0 ? 1.9 : FILL);
  const isTyped = kind === "summary" && mayRun;
  const run = readRun(text);
  const isDocument = !mayRun && outcome !== "failure" && (commits.length > 0 || looksLikeDocument(text));
  const isUnderstood = isTyped || isMostlyRun(run, isDocument ? undefined : outcome);

  let edges: Pick[];
  if (isUnderstood && text.length * 2 > lines.length) {
    const isUnexplained = outcome === "failure" && run.failures.length === 0;
    edges = runEdges(lines, budget * (isUnexplained ? 0.3 : isTyped ? 0 : 0.1));
  } else edges = text.length * 4 < lines.length ? indexEdges(lines, budget) : textEdges(lines, budget);
  const shown = sureLines(edges);
  // Prose that is full of alarming words is about failures, and has none of its own.
  const hasTrouble =
    isUnderstood || mayRun || outcome === "failure" || (!isDocument && run.failures.length <= FEW);
  const picks = [
    ...edges,
    ...commits,
    ...oddRecordPicks(text),
    ...diffPicks(diff, shown, FILL),
    ...searchPicks(linesIn("search"), shown, FILL),
    ...listingPicks(linesIn("listing"), 0.6),
    ...(hasTrouble ? runPicks(run, outcome, budget) : []),
    ...(isUnderstood || commits.length > 1 ? [] : outlinePicks(text, shown, FILL)),
  ];
  return diff.length > 0 || outputs.includes("diff")
    ? picks.map((pick) => ({ ...pick, keepsEnding: true }))
    : picks;
}

/** One gap, whatever is shown of it being an outline. A log is outlined by its failures. */
function viewPicks(lines: readonly Line[], path: string, budget: number): Pick[] {
  const run = IS_LOG.test(path) || MAY_BE_LOG.test(path) ? readRun(lines) : undefined;
  if (
    run &&
    isMostlyRun(run, looksLikeDocument(lines) ? undefined : IS_LOG.test(path) ? "failure" : "unknown")
  ) {
    const inside = [...runPicks(run, "unknown", budget), ...oddRecordPicks(lines)].map((pick) => ({
      ...pick,
      listed: true,
    }));
    return [...viewEdges(lines, budget, 0.05, 0.12), ...inside];
  }
  const edges = viewEdges(lines, budget);
  const filling = [...stretch(lines, budget * 0.8, 1.01), ...stretch(backwards(lines), budget * 0.5, 1)];
  return [...edges, ...outlinePicks(lines, sureLines(edges), 1.1, path), ...filling];
}

/** What a pack's rule asks for. Under a restricted rule the outcome and diagnostics stay whatever it says. */
function rulePicks(
  lines: readonly Line[],
  terms: Terms,
  rule: RuleLimits,
  outcome: Outcome,
  budget: number,
): Pick[] {
  const { filter, restricted } = rule;
  const room = Math.min(budget, terms.ruleBytes);
  const passing = filter && lines.filter((line) => passesFilter(filter, line.raw));
  const asked: Pick[] = passing
    ? [...textEdges(passing, room, 1), ...passing.map((line) => ({ lines: [line], worth: 1 }))]
    : picksFor(lines, { ...terms, rule: undefined, maxBytes: room }, outcome);
  const mostWorth = restricted ? room / Math.max(budget, USUAL_BYTES) : Infinity;
  const picks = asked.map((pick) => ({
    ...pick,
    worth: Math.min(pick.worth, mostWorth),
    width: Math.min(pick.width ?? Infinity, terms.maxLineBytes),
    isExact: filter !== undefined,
  }));
  if (!restricted) return picks;
  const run = readRun(lines);
  const isUnexplained = outcome !== "success" && run.failures.length === 0;
  return [
    ...(isUnexplained
      ? textEdges(lines, budget, 1)
      : firstFilled(backwards(lines), 1).map((line) => ({ lines: [line], worth: 3 }))),
    ...runPicks(run, outcome, budget).filter(({ worth }) => worth >= 1),
    ...diagnosticLines(run).map((line) => ({ lines: [line], worth: 1, isExact: true })),
    ...picks,
  ];
}
