/** The part of a run's summary that needs no knowledge of the tool. */
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import type { Episode } from "./episodes.ts";
import { FEW, linesOf } from "./findings.ts";
import type { Entry } from "./line-kinds.ts";
import { PATTERNS } from "./patterns.ts";

export interface Run {
  readonly entries: readonly Entry[];
  readonly failures: readonly Episode[];
  readonly warnings: readonly Episode[];
  readonly skeletons: Tally<number>;
  /** The share of lines that are of a known kind, and of those that are like many others. */
  readonly knownShare: number;
  readonly commonShare: number;
}

/** A form of line that comes more often than this is common, and one that comes at most so often is rare. */
export const COMMON = 8;
export const RARE = 3;
const TROUBLE =
  /\b(?:fail(?:s|ed|ure)?|errors?|cannot|can't|could not|unable|invalid|missing|denied|refused|unexpected|not found|mismatch|abort\w*|crash\w*|conflicts?|undefined|unknown)\b/i;
const MEASURE = /\d%|\d +\| +\d|https?:\/\//;

const [LEAD_IN_LINES, LEAD_IN_REACH] = [2, 6];

/** The lines just above a failure that belong to no other, where some tools put the name of the test. */
export function leadInPicks({ entries, failures, warnings }: Run): Pick[] {
  const owned = new Set(
    [...failures, ...warnings].flatMap(({ title, gist, places, rest }) => [
      ...title,
      ...gist,
      ...places,
      ...rest.slice(0, 8),
    ]),
  );
  const places = new Map(entries.map((entry, index) => [entry, index]));
  return failures.flatMap(({ head }): Pick[] => {
    const index = places.get(head) ?? 0;
    if (head.kind === "failed") {
      const comment = entries[index - 1];
      const isNamedAbove =
        head.body.startsWith("not ok") && comment?.body.startsWith("# ") && comment.kind !== "passed";
      return comment && isNamedAbove ? [{ lines: [comment.line], worth: 0.5, needs: head.line }] : [];
    }
    const above = entries
      .slice(Math.max(0, index - LEAD_IN_REACH), index)
      .filter(({ kind }) => kind !== "blank");
    const start = above.findLastIndex((entry) => owned.has(entry) || !isUnknown(entry)) + 1;
    const lines = linesOf(above.slice(start).slice(-LEAD_IN_LINES));
    return [{ lines, worth: 0.45, needs: head.line, width: 160 }];
  });
}

function isUnknown({ kind, body }: Entry): boolean {
  return kind === "other" || kind === "frame" || (kind === "log" && !PATTERNS.quietLevel.test(body));
}

/** What carries unknown tools: amid repetition, the lines that are unlike the others. */
export function rarityPicks(
  { entries, skeletons, failures, warnings, commonShare }: Run,
  hasFailed: boolean,
): Pick[] {
  const told = new Set(
    [...failures, ...warnings].flatMap(({ rest, places }) => [...rest.slice(0, 16), ...places]),
  );
  const heads = new Map(
    failures.flatMap(({ head, gist, rest }) =>
      [...gist, ...rest.slice(0, 8)].map((entry) => [entry, head] as const),
    ),
  );
  const seen = new Tally<number>();
  // The less that is understood of a failure, the more an odd line is likely to be what explains it.
  const isMurky = hasFailed ? failures.length === 0 : commonShare > 0.9 && warnings.length === 0;
  const isFlooded = failures.length > FEW;
  const base = isMurky ? 0.85 : hasFailed ? 0.2 : 0.45;
  return entries.flatMap((entry, index): Pick[] => {
    const { kind, line, body, skeleton } = entry;
    if (kind !== "other" && kind !== "log" && kind !== "frame") return [];
    const [count, ordinal] = [skeletons.of(skeleton), seen.add(skeleton)];
    if (!hasFailed && kind === "other" && MEASURE.test(body)) return [{ lines: [line], worth: 0.7 }];
    if (count > COMMON)
      return ordinal < 2 && kind !== "log" && !hasFailed ? [{ lines: [line], worth: 0.18 }] : [];
    const isTrouble = kind !== "log" && TROUBLE.test(body);
    const isOddOneOut = isFlooded && count === 1 && kind === "other";
    if (told.has(entry) && !isTrouble && !isOddOneOut) return [];
    const bonus =
      (isTrouble || isOddOneOut ? 0.2 : 0) + (kind === "frame" ? 0.08 : 0) + (count <= RARE ? 0.02 : 0);
    // Without the head of its failure, a line would read as part of the failure before.
    const place = isTrouble || isOddOneOut ? placeNear(entries, index) : [];
    const lines = linesOf([entry, heads.get(entry) ?? entry, ...place]);
    return [{ lines, worth: kind === "log" ? 0.25 : base + bonus }];
  });
}

function placeNear(entries: readonly Entry[], index: number): Entry[] {
  const near = [0, -1, 1, -2, -3].map((step) => entries[index + step]);
  const place = near.find(
    (entry) => entry?.location !== undefined && entry.kind !== "log" && entry.kind !== "library-frame",
  );
  return place ? [place] : [];
}
