import { isBlank, type Line } from "./line.ts";

/** A proposal to show some lines, all or none. */
export interface Pick {
  readonly lines: readonly Line[];
  /**
   * How full the summary may get, as a share of the cap, with these lines still worth adding.
   * Picks are tried from the highest worth down, so above 1 it only sets their order.
   */
  readonly worth: number;
  /** Longer lines are cut to this many bytes. */
  readonly width?: number | undefined;
  /** Shown inside a gap, after its number, which is cheaper for scattered lines than a gap on each side. */
  readonly listed?: boolean;
  /** The pick makes sense only if this line is shown. */
  readonly needs?: Line | undefined;
  /** How many times the output says what the first line says. */
  readonly repeats?: number;
  /** The carriage return that ends a line is part of what it says. */
  readonly keepsEnding?: boolean;
  /** Short lines beside it may not be shown along with it. */
  readonly isExact?: boolean;
}

export const DEFAULT_WIDTH = 300;
/** A reader needs this much of a line to know it again. */
export const LEAST_WIDTH = 48;

/** Short lines are proposed some at a time, which is faster. */
const BATCH_BYTES = 48;

/** The lines in the order given, without a hole, for as long as they fit in `bytes`. */
export function stretch(lines: Iterable<Line>, bytes: number, worth: number, width = bytes): Pick[] {
  const picks: Pick[] = [];
  let [left, batchBytes] = [bytes, Infinity];
  let batch: Line[] = [];
  for (const line of lines) {
    const size = Math.min(line.text.length, width) + 1;
    // A line that is too long is cut to fit only while most of the room is left.
    if (size > left + 1 && left <= bytes * 0.7) break;
    if (batchBytes + size > BATCH_BYTES) {
      const needs = batch.at(-1);
      [batch, batchBytes] = [[], 0];
      picks.push({ lines: batch, worth, width: Math.min(width, left), needs });
    }
    batch.push(line);
    batchBytes += size;
    left -= size;
  }
  return picks;
}

export function* backwards(lines: readonly Line[]): Iterable<Line> {
  for (let index = lines.length - 1; index >= 0; index--) yield lines[index] as Line;
}

/** The first `count` lines that say something. */
export function firstFilled(lines: Iterable<Line>, count: number): Line[] {
  const found: Line[] = [];
  for (const line of lines) if (!isBlank(line) && found.push(line) === count) break;
  return found;
}
