import { DEFAULT_OUTPUT_LIMITS } from "../config/config.ts";
import type { Line } from "./line.ts";
import type { Pick } from "./pick.ts";
import { type Quotation, quote, type View } from "./quotation.ts";

export type Selection = ReadonlyMap<Line, Quotation>;

export interface Budget {
  /** For quoted lines and the markers of gaps. */
  readonly bytes: number;
  readonly view: View | undefined;
  /** Some lines were never looked at, so a count of repeats is a lower bound. */
  readonly isPartial: boolean;
}

const GAP_BYTES = 24;
/** A gap as short as this saves too little to be worth the break in the text. */
const [BRIDGE_BYTES, BRIDGE_LINES] = [48, 4];
/** Once this many picks in a row did not fit, the rest are not worth quoting to find out. */
const MISSES = 60;

/** Takes picks, which come sorted by worth, for as long as each is worth its place. */
export function select(picks: readonly Pick[], budget: Budget): Selection {
  const shown = new Map<Line, Quotation>();
  // Under a small cap, what matters at the usual size still matters.
  const scale = Math.max(budget.bytes, DEFAULT_OUTPUT_LIMITS.cap_bytes);
  let [used, misses] = [0, 0];
  for (const pick of picks) {
    const limit = Math.min(budget.bytes, pick.worth * scale);
    if (used >= limit) break;
    if (pick.needs && !shown.has(pick.needs)) continue;
    if (misses > MISSES && limit - used < 4 * GAP_BYTES) break;
    const undo: [Line, Quotation | undefined][] = [];
    const cost = add(pick, shown, budget, undo);
    if (used + cost <= limit) {
      used += cost;
      misses = 0;
      continue;
    }
    misses++;
    for (const [line, old] of undo.reverse()) {
      if (old) shown.set(line, old);
      else shown.delete(line);
    }
  }
  return shown;
}

/** Adds a pick's lines and returns what that costs. */
function add(
  pick: Pick,
  shown: Map<Line, Quotation>,
  { view, isPartial }: Budget,
  undo: [Line, Quotation | undefined][],
): number {
  let cost = 0;
  const inPassage = (line: Line | undefined): boolean =>
    line !== undefined && shown.get(line)?.listed === false;
  const put = (line: Line, repeats = 0): void => {
    const old = shown.get(line);
    if (old && !old.isCut && (!old.listed || pick.listed) && repeats < 2) return;
    if (old && !old.listed && pick.listed) return;
    const note = repeats > 1 ? ` [yarp: ${repeats}${isPartial ? "+" : ""} like this]` : "";
    const next = quote(line, pick, view, note);
    if (old?.listed === next.listed && next.bytes <= old.bytes && next.isCut) return;
    if (!next.listed && !inPassage(line)) {
      cost += GAP_BYTES * (1 - Number(inPassage(line.before)) - Number(inPassage(line.after)));
    }
    cost += next.bytes - (old?.bytes ?? 0);
    undo.push([line, old]);
    shown.set(line, next);
  };

  pick.lines.forEach((line, index) => put(line, index === 0 ? pick.repeats : 0));
  if (pick.listed || undo.length === 0) return cost;
  const most = pick.isExact ? 1 : BRIDGE_BYTES;
  for (const line of pick.lines) {
    for (const short of bridge(line, "before", most, inPassage)) put(short);
    for (const short of bridge(line, "after", most, inPassage)) put(short);
  }
  return cost;
}

/** The lines of a gap of at most `most` bytes. */
function bridge(
  from: Line,
  side: "before" | "after",
  most: number,
  inPassage: (line: Line) => boolean,
): Line[] {
  const lines: Line[] = [];
  let bytes = 0;
  for (let line = from[side]; line; line = line[side]) {
    if (inPassage(line)) return lines;
    bytes += line.text.length + 1;
    if (bytes > most || lines.push(line) > BRIDGE_LINES) return [];
  }
  const end = lines.at(-1) ?? from;
  return (side === "before" ? end.number === 1 : bytes <= lines.length) ? lines : [];
}
