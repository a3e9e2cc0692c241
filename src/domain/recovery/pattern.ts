import { RE2JS, RE2JSSyntaxException } from "re2js";
import { YarpError } from "../errors.ts";
import { withoutLineEnding } from "./excerpt.ts";
import type { Edges } from "./line-blocks.ts";
import { prefilterOf } from "./prefilter.ts";

export interface PatternOptions {
  readonly fixed?: boolean | undefined;
  readonly ignoreCase?: boolean | undefined;
  readonly wholeWord?: boolean | undefined;
}

export interface Pattern {
  /** At most this many steps are spent on each character. */
  readonly cost: number;
  /** Counts the lines of `text`, which ends with a newline, and lists from 0 those that match. */
  scan(text: string, edges: Edges): { lines: number; matching: number[] };
  /** Where a match begins in a line that has one. */
  locate(line: string, edges: Edges): number;
}

const MAX_PATTERNS = 8;
const MAX_PATTERN_BYTES = 1024;
// Counted repeats multiply a pattern's size. Plain text at the limits above stays below this.
const MAX_PROGRAM_SIZE = 8400;
const MATCH_LEAD_CHARS = 1024;

function compile(source: string, flags: number): RE2JS {
  try {
    return RE2JS.compile(source, flags);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    const advice = /\(\?<?[=!]|\\[1-9]/.test(source)
      ? "look-around and back-references are not supported; -v selects the lines that do not match"
      : "escape special characters with a backslash, or add -F to search for plain text";
    throw new YarpError(
      "data",
      `invalid pattern '${source.slice(0, 80)}': ${error.getDescription()}; ${advice}`,
    );
  }
}

function combine(texts: readonly string[], options: PatternOptions, flags: number): RE2JS {
  if (texts.length > MAX_PATTERNS) {
    throw new YarpError("data", `a search takes at most ${MAX_PATTERNS} patterns; join them as 'one|two'`);
  }
  if (texts.some((text) => text === "" || Buffer.byteLength(text) > MAX_PATTERN_BYTES)) {
    throw new YarpError(
      "data",
      `a pattern must be 1 to ${MAX_PATTERN_BYTES} bytes long; '^' matches every line`,
    );
  }
  // Each is compiled alone first, so that a stray bracket in one cannot pair with ours.
  const parts = texts.map((text) => compile(options.fixed ? RE2JS.quote(text) : text, flags));
  if (parts[0] !== undefined && parts.length === 1 && !options.wholeWord) return parts[0];
  const any = parts.map((part) => `(?:${part.pattern()})`).join("|");
  return compile(options.wholeWord ? `(?:^|\\W)(?:${any})(?:\\W|$)` : any, flags);
}

/** A line matches when any of `texts` does. The time taken is linear in the line, whatever the pattern. */
export function compilePattern(texts: readonly string[], options: PatternOptions): Pattern {
  const flags = options.ignoreCase ? RE2JS.CASE_INSENSITIVE : 0;
  const whole = combine(texts, options, flags);
  if (whole.programSize() > MAX_PROGRAM_SIZE) {
    throw new YarpError(
      "data",
      "the pattern is too large once its repeats are spelled out; use + or smaller counts",
    );
  }
  const prefilter = prefilterOf(whole);
  const forWindows: RE2JS[] = [];
  // A cut is no beginning or end of a line, so a match must keep one character away from it.
  const engineFor = ({ cutStart, cutEnd }: Edges): RE2JS => {
    if (!cutStart && !cutEnd) return whole;
    const source = `${cutStart ? "." : ""}(?:${whole.pattern()})${cutEnd ? "." : ""}`;
    return (forWindows[2 * Number(cutStart) + Number(cutEnd)] ??= compile(source, flags));
  };
  const candidateFrom = (text: string, from: number): number => {
    prefilter.lastIndex = from;
    return prefilter.exec(text)?.index ?? Infinity;
  };
  return {
    cost: whole.programSize(),
    scan(text, edges) {
      const engine = engineFor(edges);
      const matching: number[] = [];
      let lines = 0;
      for (let start = 0, candidate = candidateFrom(text, 0); start < text.length; lines++) {
        const next = text.indexOf("\n", start) + 1;
        if (candidate < next) {
          if (engine.test(withoutLineEnding(text.slice(start, next)))) matching.push(lines);
          candidate = candidateFrom(text, next);
        }
        start = next;
      }
      return { lines, matching };
    },
    locate(line, edges) {
      const matcher = engineFor(edges).matcher(line);
      const candidate = Math.min(candidateFrom(line, 0), line.length);
      if (!matcher.find(Math.max(0, candidate - MATCH_LEAD_CHARS))) return candidate;
      // A match such as that of `.*needle` is best shown from its rare part.
      return candidate < matcher.end() ? Math.max(candidate, matcher.start()) : matcher.start();
    },
  };
}
