/** The output of a program at work: tests, builds, linters, logs. */
import type { Line } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import type { Outcome } from "../treatment.ts";
import { type Episode, episodesOf } from "./episodes.ts";
import { failurePicks, warningPicks } from "./failures.ts";
import { classify, type Entry, type LineKind } from "./line-kinds.ts";

export interface Run {
  readonly entries: readonly Entry[];
  readonly failures: readonly Episode[];
  readonly warnings: readonly Episode[];
  readonly skeletons: Tally<number>;
  /** The share of lines that are of a known kind, and of those that are like many others. */
  readonly knownShare: number;
  readonly commonShare: number;
}

const COMMON = 8;
const RARE = 3;
const BAD_NEWS =
  /\b[1-9]\d* (?:\w+ )?(?:fail|error|problem)|\b(?:fail\w*|errors?)[:=]? +[1-9]|FAIL|failures=/i;
const TROUBLE =
  /\b(?:fail(?:s|ed|ure)?|errors?|cannot|can't|could not|unable|invalid|missing|denied|refused|unexpected|not found|mismatch|abort\w*|crash\w*|conflicts?|undefined|unknown)\b/i;
const MEASURE = /\d%|\d +\| +\d|https?:\/\//;
const LOG_WARNING = /WARN/;

export function readRun(lines: readonly Line[]): Run {
  const entries = lines.map(classify);
  const [skeletons, shapes] = [new Tally<number>(), new Tally<number>()];
  for (const { skeleton, shape } of entries) {
    skeletons.add(skeleton);
    shapes.add(shape);
  }
  const filled = entries.filter(({ kind }) => kind !== "blank");
  const shareOf = (test: (entry: Entry) => boolean): number =>
    filled.filter(test).length / (filled.length || 1);
  // A logged warning comes in the middle of a test's failure, and must not end it.
  const isLogged = ({ kind, body }: Entry): boolean => kind === "warning" && LOG_WARNING.test(body);
  const episodes = episodesOf(entries, isLogged);
  const logged = episodesOf(entries.filter(isLogged), () => false);
  return {
    entries,
    failures: episodes.filter(isFailure),
    warnings: [...episodes.filter(({ head }) => head.kind === "warning"), ...logged],
    skeletons,
    knownShare: shareOf(({ kind }) => kind !== "other" && kind !== "snippet"),
    commonShare: shareOf(({ skeleton }) => skeletons.of(skeleton) > COMMON),
  };
}

function isFailure({ head, gist, nextName }: Episode): boolean {
  if (head.kind === "frame") return gist.some(({ kind }) => kind !== "other") || nextName !== undefined;
  return head.kind !== "warning";
}

export function runPicks(run: Run, outcome: Outcome, budgetBytes: number): Pick[] {
  const hasFailed = outcome === "failure" || (outcome === "unknown" && run.failures.length > 0);
  return [
    ...totalsPicks(run.entries, hasFailed),
    ...failurePicks(run.failures, budgetBytes),
    ...warningPicks(run.warnings, hasFailed && run.failures.length > 0 ? 0.2 : 0.6),
    ...rarityPicks(run, hasFailed),
  ];
}

/** The last totals count for most. Those of passing parts stay out of a failed run, which they would belie. */
function totalsPicks(entries: readonly Entry[], hasFailed: boolean): Pick[] {
  const totals = entries.filter(({ kind }) => kind === "totals").reverse();
  const seen = new Tally<string>();
  const ranks = new Tally<boolean>();
  const closing = (totals[0]?.line.number ?? 0) - 8;
  return totals.flatMap(({ line, body }): Pick[] => {
    if (seen.add(body) > 0) return [];
    const isBad = BAD_NEWS.test(body);
    const rank = ranks.add(isBad);
    if (isBad) return [{ lines: [line], worth: rank < 3 ? 2.5 : 0.3 }];
    if (hasFailed) return line.number > closing && ranks.of(true) > 0 ? [{ lines: [line], worth: 0.5 }] : [];
    return [{ lines: [line], worth: rank < 3 ? 2.4 : 0.4 }];
  });
}

/** What carries unknown tools: amid repetition, the lines that are unlike the others. */
function rarityPicks({ entries, skeletons, failures, warnings }: Run, hasFailed: boolean): Pick[] {
  const told = new Set(
    [...failures, ...warnings].flatMap(({ rest, places }) => [...rest.slice(0, 16), ...places]),
  );
  const seen = new Tally<number>();
  const isUnexplained = hasFailed && failures.length === 0;
  const base = isUnexplained ? 0.7 : hasFailed ? 0.2 : 0.45;
  return entries.flatMap((entry, index): Pick[] => {
    const { kind, line, body, skeleton } = entry;
    if (kind !== "other" && kind !== "log" && kind !== "frame") return [];
    const [count, ordinal] = [skeletons.of(skeleton), seen.add(skeleton)];
    if (!hasFailed && kind === "other" && MEASURE.test(body)) return [{ lines: [line], worth: 0.7 }];
    if (told.has(entry) && !TROUBLE.test(body)) return [];
    if (count > COMMON)
      return ordinal < 2 && kind !== "log" && !hasFailed ? [{ lines: [line], worth: base * 0.4 }] : [];
    const isTrouble = kind !== "log" && TROUBLE.test(body);
    const worth = base + (count <= RARE ? 0.02 : 0) + (isTrouble ? 0.16 : 0) + (kind === "frame" ? 0.08 : 0);
    const place = isTrouble ? entries.slice(Math.max(0, index - 3), index).findLast(hasLocation) : undefined;
    return [{ lines: place ? [place.line, line] : [line], worth: kind === "log" ? worth * 0.6 : worth }];
  });
}

const hasLocation = ({ location }: Entry): boolean => location !== undefined;

const DISPENSABLE: readonly LineKind[] = ["blank", "routine", "library-frame"];
/** A few log lines may be the very prints that the agent added. */
const FEW_LOGS = 20;

/** Every line but those known to be routine, for an output that would fit as it is. */
export function withoutRoutine({ entries, warnings }: Run): Line[] {
  const hasManyLogs = entries.filter(({ kind }) => kind === "log").length > FEW_LOGS;
  const seen = new Tally<number>();
  const repeatedSnippets = new Set(
    warnings.flatMap(({ shape, rest }) =>
      seen.add(shape) > 0 ? rest.filter(({ kind }) => kind === "snippet") : [],
    ),
  );
  return entries
    .filter((entry) => !repeatedSnippets.has(entry) && !(hasManyLogs && entry.kind === "log"))
    .filter(({ kind, body }) => !DISPENSABLE.includes(kind) || (kind === "blank" && /[~^]/.test(body)))
    .map(({ line }) => line);
}
