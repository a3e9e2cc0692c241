/** The output of a program at work: tests, builds, linters, logs. */
import { type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import type { Outcome } from "../treatment.ts";
import { anomalyPicks } from "./anomalies.ts";
import { type Episode, episodesOf, isChangedValue, isMessage } from "./episodes.ts";
import { failurePicks } from "./failures.ts";
import { FEW, findingPicks, linesOf } from "./findings.ts";
import { markLabels } from "./labels.ts";
import { classify, type Entry, type LineKind } from "./line-kinds.ts";
import { COMMON, leadInPicks, RARE, rarityPicks, type Run } from "./rarity.ts";

const BAD_NEWS =
  /\b[1-9]\d* (?:\w+ )?(?:fail|error|problem|offense)|\b(?:[Ff]ail\w*|[Ee]rrors?)[:=]?\s*[1-9]|FAIL|^Failed!/;

export function readRun(lines: readonly Line[]): Run {
  markLabels(lines);
  const entries = withChatterAsLogs(lines.map(classify));
  const skeletons = new Tally<number>();
  for (const { skeleton } of entries) skeletons.add(skeleton);
  const filled = entries.filter(({ kind }) => kind !== "blank");
  const shareOf = (test: (entry: Entry) => boolean): number =>
    filled.filter(test).length / (filled.length || 1);
  const episodes = episodesOf(entries);
  const logged = entries
    .filter(({ kind }) => kind === "logged-warning")
    .map((head) => ({ head, title: [head], gist: [], places: [], rest: [], nextName: undefined }));
  return {
    entries,
    failures: episodes.filter(isFailure),
    warnings: [...episodes.filter(({ head }) => head.kind === "warning"), ...logged],
    skeletons,
    knownShare: shareOf(({ kind }) => kind !== "other" && kind !== "snippet"),
    commonShare: shareOf(({ skeleton }) => skeletons.of(skeleton) > COMMON),
  };
}

/** What passing tests keep printing is a log, whatever it looks like. */
function withChatterAsLogs(entries: Entry[]): Entry[] {
  const chatter = new Tally<number>();
  const mayChat = ({ kind, location, line }: Entry): boolean =>
    kind === "other"
      ? /[a-z]/i.test(opening(line))
      : (kind === "error" || kind === "frame") && location !== undefined && /^\s/.test(opening(line));
  let since: Entry[] | undefined;
  for (const entry of entries) {
    if (entry.kind === "passed") {
      for (const skeleton of new Set(since?.map((one) => one.skeleton))) chatter.add(skeleton);
      since = [];
    } else if (mayChat(entry)) since?.push(entry);
    else if (!ROUTINE.includes(entry.kind) && entry.kind !== "log" && entry.kind !== "logged-warning")
      since = undefined;
  }
  return entries.map((entry) =>
    chatter.of(entry.skeleton) > RARE && mayChat(entry) ? { ...entry, kind: "log" } : entry,
  );
}

function isFailure({ head, gist, nextName }: Episode): boolean {
  if (head.kind !== "frame") return head.kind !== "warning";
  return nextName !== undefined || gist.some((entry) => isMessage(entry) || isChangedValue(entry));
}

export function runPicks(run: Run, outcome: Outcome, budgetBytes: number): Pick[] {
  const hasFailed = outcome === "failure" || (outcome === "unknown" && run.failures.length > 0);
  return [
    ...totalsPicks(run.entries, hasFailed),
    ...failurePicks(run.failures, budgetBytes),
    ...findingPicks(run.warnings, hasFailed && run.failures.length > 0 ? 0.2 : 0.6),
    ...anomalyPicks(run),
    ...leadInPicks(run),
    ...rarityPicks(run, hasFailed),
  ];
}

/** The last totals count for most. Those of passing parts stay out of a failed run, which they would belie. */
function totalsPicks(entries: readonly Entry[], hasFailed: boolean): Pick[] {
  const totals = entries.filter(({ kind }) => kind === "totals").reverse();
  const [seen, counts] = [new Tally<string>(), new Tally<string>()];
  for (const { body } of totals) counts.add(body);
  const ranks = new Tally<boolean>();
  const closing = (totals[0]?.line.number ?? 0) - 8;
  const hasBadNews = totals.some(({ line, body }) => line.number > closing && BAD_NEWS.test(body));
  return totals.flatMap(({ line, body }): Pick[] => {
    if (seen.add(body) > 0) return [];
    const isBad = BAD_NEWS.test(body);
    const rank = ranks.add(isBad);
    if (isBad) return [{ lines: [line], worth: rank < 3 ? 2.5 : 0.3 }];
    const isBesideBadNews = hasBadNews && line.number > closing && counts.of(body) === 1;
    if (hasFailed) return isBesideBadNews ? [{ lines: [line], worth: 0.5 }] : [];
    // A line that keeps coming is some test's print, and no total.
    if (counts.of(body) > COMMON || rank > 2 * FEW) return [];
    return [{ lines: [line], worth: rank < 3 ? 2.4 : 0.4 }];
  });
}

const ROUTINE: readonly LineKind[] = ["blank", "passed", "routine"];
/** A few log lines may be the very prints that the agent added. */
const FEW_LOGS = 20;

/** Every line but those known to be routine, for an output that would fit as it is. */
export function withoutRoutine({ entries, warnings }: Run): Line[] {
  const hasManyLogs = entries.filter(({ kind }) => kind === "log").length > FEW_LOGS;
  const seen = new Tally<number>();
  const repeatedSnippets = new Set(
    warnings.flatMap(({ head, rest }) =>
      seen.add(head.shape) > 0 ? rest.filter(({ kind }) => kind === "snippet") : [],
    ),
  );
  const isRoutine = (entry: Entry): boolean => {
    const { kind, body } = entry;
    if (kind === "blank") return !/[~^]/.test(body);
    if (kind === "library-frame") return entry.line.before !== undefined && /^(?:at|File|\d+:|#) /.test(body);
    return ROUTINE.includes(kind) || repeatedSnippets.has(entry) || (hasManyLogs && kind === "log");
  };
  return linesOf(entries.filter((entry) => !isRoutine(entry)));
}

/** Source and prose repeat themselves too, so without an `outcome` only lines of known kinds count. */
export function isMostlyRun(
  { knownShare, commonShare, failures }: Run,
  outcome: Outcome | undefined,
): boolean {
  const hasTrouble = outcome === "failure" || (outcome !== undefined && failures.length > 0);
  return knownShare >= 0.4 || (commonShare >= 0.6 && hasTrouble);
}

/** Every line of every failure and warning, but for the frames of libraries. */
export function diagnosticLines({ failures, warnings }: Run): Line[] {
  return [...failures, ...warnings].flatMap(({ title, gist, places }) =>
    linesOf([...title, ...gist, ...places]),
  );
}
