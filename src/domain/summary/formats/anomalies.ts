/** The one failure that differs from hundreds of others, found without knowing where a failure starts or ends. */
import type { Pick } from "../pick.ts";
import { isChangedValue, isMessage } from "./episodes.ts";
import { FEW, linesOf } from "./findings.ts";
import { type Entry, isInLibrary } from "./line-kinds.ts";
import { RARE, type Run } from "./rarity.ts";

const COMPARISON = /\d.* [!=]==? |\b[Ee]xpected\b/;
const [CLUSTER_GAP, CLUSTER_LINES] = [3, 8];
const [ABOVE_LINES, REACH] = [4, 12];
const WORTH = 1.8;

export function anomalyPicks({ entries, failures, skeletons, commonShare }: Run): Pick[] {
  const isFlood = failures.length > 2 * FEW || entries.filter(isMessage).length > 4 * FEW;
  if (!isFlood || commonShare < 0.6) return [];
  const clusters: number[][] = [];
  entries.forEach(({ kind, skeleton }, index) => {
    if ((kind !== "message" && kind !== "other") || skeletons.of(skeleton) > RARE) return;
    const open = clusters.at(-1);
    if (open && index - (open.at(-1) ?? 0) <= CLUSTER_GAP) open.push(index);
    else clusters.push([index]);
  });
  const entriesAt = (cluster: number[]): Entry[] => cluster.flatMap((index) => entries[index] ?? []);
  const telling = clusters.filter((cluster) =>
    entriesAt(cluster).some(
      (entry) => isMessage(entry) || isChangedValue(entry) || COMPARISON.test(entry.body),
    ),
  );
  if (telling.length > FEW) return [];
  return telling.flatMap((cluster) => {
    const [first = 0, last = 0] = [cluster[0], cluster.at(-1)];
    const own = entriesAt(cluster).slice(0, CLUSTER_LINES);
    const known = [...own, ...above(entries, first)];
    const place = known.some(isPlace) ? [] : placeBelow(entries, last);
    return [...known, ...place].map((entry, index) => ({
      lines: linesOf([entry]),
      worth: WORTH - index * 0.01,
      width: 160,
    }));
  });
}

/** The lines above, nearest first, up to the name of the test. */
function above(entries: readonly Entry[], index: number): Entry[] {
  const found: Entry[] = [];
  for (const entry of entries.slice(Math.max(0, index - REACH), index).reverse()) {
    if (entry.kind === "passed" || entry.kind === "library-frame") break;
    if (entry.kind === "blank" || entry.kind === "snippet" || entry.kind === "logged-warning") continue;
    if (found.push(entry) === ABOVE_LINES || entry.kind === "failed") break;
  }
  return found;
}

const isPlace = (entry: Entry): boolean => entry.location !== undefined && !isInLibrary(entry);

function placeBelow(entries: readonly Entry[], index: number): Entry[] {
  const next = entries.slice(index, index + REACH).find((entry) => entry.kind === "failed" || isPlace(entry));
  return next && next.kind !== "failed" ? [next] : [];
}
