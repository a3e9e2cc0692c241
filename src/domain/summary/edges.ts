/** How much of a text's beginning and end to show. */
import type { Line } from "./line.ts";
import { backwards, DEFAULT_WIDTH, firstFilled, type Pick, stretch } from "./pick.ts";

/** The worth of the first and last lines, which go before all else. */
const EDGE = 3;
/** How far a text is filled with lines that are merely likely to help. */
export const FILL = 0.8;
const [HEAD_SHARE, TAIL_SHARE] = [0.35, 0.08];

/** A run tells its story at the end. */
export function runEdges(lines: readonly Line[], tailBytes: number): Pick[] {
  return [
    ...firstFilled(backwards(lines), 2).map((line) => ({ lines: [line], worth: EDGE })),
    ...stretch(backwards(lines), tailBytes, 0.9, DEFAULT_WIDTH),
    ...firstFilled(lines, 1).map((line) => ({ lines: [line], worth: 1.7, width: 120 })),
  ];
}

/** In a search, diff or listing the files come first, and a longer beginning only after them. */
export function indexEdges(lines: readonly Line[], budget: number): Pick[] {
  return [
    ...stretch(lines, budget * 0.06, EDGE, 200),
    ...stretch(backwards(lines), budget * 0.03, EDGE, 200),
    ...stretch(lines, budget * 0.2, 1.1, DEFAULT_WIDTH),
    ...stretch(lines, budget, 0.6, DEFAULT_WIDTH),
  ];
}

export function textEdges(lines: readonly Line[], budget: number, fill = FILL): Pick[] {
  // A few long lines, such as JSON, share the room; among many lines, a long one is cut.
  const width = Math.max(2 * DEFAULT_WIDTH, (budget * 0.7) / lines.length);
  return [
    ...stretch(lines, budget * 0.1, EDGE, width),
    ...stretch(backwards(lines), budget * TAIL_SHARE, EDGE, width),
    ...stretch(lines, budget * HEAD_SHARE, 1.05, width),
    ...stretch(backwards(lines), budget * 0.3, fill - 0.001, width),
    ...stretch(lines, budget * 0.75, fill - 0.002, width),
  ];
}

export function viewEdges(
  lines: readonly Line[],
  budget: number,
  head = HEAD_SHARE,
  tail = TAIL_SHARE,
): Pick[] {
  return [...stretch(lines, budget * head, EDGE), ...stretch(backwards(lines), budget * tail, EDGE)];
}

/** The lines that these picks are sure to show. */
export function sureLines(picks: readonly Pick[]): Set<Line> {
  return new Set(picks.flatMap((pick) => (pick.worth > 1 ? pick.lines : [])));
}
