import type { Clock } from "../../ports/clock.ts";
import type { Watchdog } from "../../ports/watchdog.ts";
import { YarpError } from "../errors.ts";
import type { Pattern } from "./pattern.ts";

const BASE_MS = 5000;
// Ordinary patterns run ten times as fast as this, so size alone never ends a search.
const MS_PER_MEGABYTE = 50;
// Less work than this ends within a fraction of a second, and is not worth starting a watchdog for.
const WATCHED_STEPS = 20e6;

export class PatternTooSlow extends YarpError {
  constructor() {
    super("data", "the pattern is too slow on this text; use smaller repeat counts, or -F with plain text");
  }
}

/** Linear is not always quick: this bounds the time spent in a pattern, over any number of sources. */
export function withDeadline(pattern: Pattern, clock: Clock, watchdog: Watchdog): Pattern {
  let leftMs = BASE_MS;
  const timed = <T>(text: string, work: () => T): T => {
    leftMs += (text.length / 1e6) * MS_PER_MEGABYTE;
    const startedMs = clock.monotonic();
    const result = text.length * pattern.cost > WATCHED_STEPS ? watchdog.within(leftMs, work) : work();
    leftMs -= clock.monotonic() - startedMs;
    if (result === undefined || leftMs <= 0) throw new PatternTooSlow();
    return result;
  };
  return {
    cost: pattern.cost,
    scan: (text, edges) => timed(text, () => pattern.scan(text, edges)),
    locate: (line, edges) => timed(line, () => pattern.locate(line, edges)),
  };
}
