import { DEFAULT_OUTPUT_LIMITS } from "../config/config.ts";
import { commitPicks } from "./formats/commits.ts";
import { diffPicks } from "./formats/diff.ts";
import { listingPicks } from "./formats/listing.ts";
import { looksLikeDocument, outlinePicks } from "./formats/outline.ts";
import { readRun, type Run, runPicks, withoutRoutine } from "./formats/run.ts";
import { searchPicks } from "./formats/search.ts";
import type { Line, Sample } from "./line.ts";
import { type Part, partsOf } from "./parts.ts";
import { backwards, DEFAULT_WIDTH, firstFilled, type Pick, stretch } from "./pick.ts";
import { passesFilter } from "./rule-filter.ts";
import type { Terms } from "./terms.ts";
import type { Outcome } from "./treatment.ts";

/** The worth of the first and last lines, which go before all else. */
const EDGE = 3;
/** How far a text is filled with lines that are merely likely to help. */
const FILL = 0.8;
const [HEAD_SHARE, TAIL_SHARE] = [0.35, 0.08];

/** Everything that might be shown of one source. */
export function picksFor({ lines }: Sample, terms: Terms, outcome: Outcome): Pick[] {
  const budget = Number.isFinite(terms.maxBytes) ? terms.maxBytes : DEFAULT_OUTPUT_LIMITS.cap_bytes;
  if (terms.file) return viewPicks(lines, terms.file.path, budget);
  if (terms.rule) return rulePicks(lines, terms, outcome, budget);
  return outputPicks(lines, terms, outcome, budget);
}

function outputPicks(lines: readonly Line[], terms: Terms, outcome: Outcome, budget: number): Pick[] {
  const parts = partsOf(lines, terms.outputs);
  const linesIn = (format: Part["format"]): Line[] =>
    parts.flatMap((part) => (part.format === format ? part.lines : []));
  const text = linesIn("text");
  const isTyped =
    terms.kind === "summary" && terms.outputs.some((kind) => kind === "test" || kind === "build");
  const expectsRun =
    isTyped || outcome === "failure" || terms.outputs.some((kind) => kind === "test" || kind === "build");
  const run = terms.fits || expectsRun || !looksLikeDocument(text) ? readRun(text) : undefined;
  if (run && terms.fits) return routineFreePicks(lines, text, run, outcome);
  if (!Number.isFinite(terms.maxBytes)) return [];

  const isUnderstood = run !== undefined && (isTyped || isMostlyRun(run));
  const isAllRun = isUnderstood && text.length * 2 > lines.length;
  const isExplained = outcome !== "failure" || (run?.failures.length ?? 0) > 0;
  const isIndexed = text.length * 4 < lines.length;
  const edges = isAllRun
    ? runEdges(lines, !isExplained ? budget * 0.3 : isTyped ? 0 : budget * 0.1)
    : isIndexed
      ? indexEdges(lines, budget)
      : textEdges(lines, budget, FILL);
  const shown = new Set(edges.flatMap((pick) => (pick.worth > 1 ? pick.lines : [])));
  const commits = commitPicks(text, 0.75);
  const hasTrouble =
    run !== undefined && commits.length === 0 && (isUnderstood || expectsRun || run.failures.length <= 10);
  return [
    ...edges,
    ...commits,
    ...diffPicks(linesIn("diff"), shown, FILL),
    ...searchPicks(linesIn("search"), shown, FILL),
    ...listingPicks(linesIn("listing"), 0.6),
    ...(hasTrouble ? runPicks(run, outcome, budget) : []),
    ...(isUnderstood || commits.length > 1 ? [] : outlinePicks(text, shown, FILL)),
  ].map((pick) => (parts.some(({ format }) => format === "diff") ? { ...pick, keepsEnding: true } : pick));
}

function isMostlyRun({ knownShare, commonShare, failures }: Run): boolean {
  return knownShare >= 0.4 || (commonShare >= 0.6 && failures.length > 0);
}

function routineFreePicks(lines: readonly Line[], text: readonly Line[], run: Run, outcome: Outcome): Pick[] {
  // A failure that no line explains may be explained by any.
  const isUnexplained = outcome === "failure" && run.failures.length === 0;
  const inText = new Set(text);
  const kept = new Set([...withoutRoutine(run), ...firstFilled(backwards(lines), 1)]);
  return lines
    .filter((line) => isUnexplained || kept.has(line) || !inText.has(line))
    .map((line) => ({
      lines: [line],
      worth: Infinity,
      width: line.bytes * 3,
      keepsEnding: !inText.has(line),
    }));
}

function runEdges(lines: readonly Line[], tailBytes: number): Pick[] {
  return [
    ...firstFilled(backwards(lines), 2).map((line) => ({ lines: [line], worth: EDGE })),
    ...stretch(backwards(lines), tailBytes, 0.9, DEFAULT_WIDTH),
    ...firstFilled(lines, 1).map((line) => ({ lines: [line], worth: 1.7, width: 120 })),
  ];
}

function indexEdges(lines: readonly Line[], budget: number): Pick[] {
  return [
    ...stretch(lines, budget * 0.06, EDGE, 200),
    ...stretch(backwards(lines), budget * 0.03, EDGE, 200),
    ...stretch(lines, budget * 0.2, 1.1, DEFAULT_WIDTH),
    ...stretch(lines, budget, 0.6, DEFAULT_WIDTH),
  ];
}

function textEdges(lines: readonly Line[], budget: number, worth: number): Pick[] {
  // A few long lines, such as JSON, share the room; among many lines, a long one is cut.
  const width = Math.max(2 * DEFAULT_WIDTH, (budget * 0.7) / lines.length);
  const picks = [
    ...stretch(lines, budget * 0.1, EDGE, width),
    ...stretch(backwards(lines), budget * TAIL_SHARE, EDGE, width),
    ...stretch(lines, budget * HEAD_SHARE, 1.05, width),
    ...stretch(backwards(lines), budget * 0.3, worth - 0.001, width),
    ...stretch(lines, budget * 0.75, worth - 0.002, width),
  ];
  return picks;
}

/** One gap, whatever is shown of it being an outline. A log is outlined by its failures. */
function viewPicks(lines: readonly Line[], path: string, budget: number): Pick[] {
  const run =
    /\.(?:log|out|txt)$|(?:^|\/)[^.]*$|\.log\./.test(path) && !looksLikeDocument(lines)
      ? readRun(lines)
      : undefined;
  const edge = (from: Iterable<Line>, share: number, worth: number): Pick[] =>
    stretch(from, budget * share, worth);
  if (run && isMostlyRun(run)) {
    const inside = runPicks(run, "unknown", budget).map((pick) => ({ ...pick, listed: true }));
    return [...edge(lines, 0.05, EDGE), ...edge(backwards(lines), 0.12, EDGE), ...inside];
  }
  const edges = [...edge(lines, HEAD_SHARE, EDGE), ...edge(backwards(lines), TAIL_SHARE, EDGE)];
  const shown = new Set(edges.flatMap((pick) => pick.lines));
  return [
    ...edges,
    ...outlinePicks(lines, shown, 1.1, path),
    ...edge(lines, 0.8, 1.01),
    ...edge(backwards(lines), 0.5, 1),
  ];
}

/** What a pack's rule asks for. Under a restricted rule the outcome and diagnostics stay whatever it says. */
function rulePicks(lines: readonly Line[], terms: Terms, outcome: Outcome, budget: number): Pick[] {
  const { filter, restricted } = terms.rule ?? {};
  const passing = filter && lines.filter((line) => passesFilter(filter, line.raw));
  const room = Math.min(budget, terms.ruleBytes);
  const asked: Pick[] = passing
    ? [...textEdges(passing, room, 1), ...passing.map((line) => ({ lines: [line], worth: 1 }))]
    : outputPicks(lines, terms, outcome, room);
  const share = restricted ? room / Math.max(budget, DEFAULT_OUTPUT_LIMITS.cap_bytes) : Infinity;
  const picks = asked.map((pick) => ({
    ...pick,
    worth: Math.min(pick.worth, share),
    isExact: filter !== undefined,
    width: Math.min(pick.width ?? terms.maxLineBytes, terms.maxLineBytes),
  }));
  if (!restricted) return picks;
  const run = readRun(lines);
  const unexplained = outcome !== "success" && run.failures.length === 0 ? textEdges(lines, budget, 1) : [];
  const vital = [...runEdges(lines, 0), ...runPicks(run, outcome, budget), ...unexplained];
  return [...vital, ...picks];
}
