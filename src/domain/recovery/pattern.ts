import { YarpError } from "../errors.ts";
import type { Engine, Expression } from "./engine.ts";
import { withoutLineEnding } from "./excerpt.ts";
import type { Edges } from "./line-blocks.ts";
import { plainEngine } from "./plain-engine.ts";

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
const MATCH_LEAD_CHARS = 1024;
const CLASS_OR_ESCAPE = /\[(?:\\.|[^\]\\])*\]|\\./g;

/** grep and ripgrep take `\<` and `\>` for the edges of a word, where RE2 would look for the brackets. */
function withWordEdges(text: string): string {
  return text.replace(CLASS_OR_ESCAPE, (token) => (token === "\\<" || token === "\\>" ? "\\b" : token));
}

async function engineOf(
  texts: readonly string[],
  { fixed = false, ignoreCase = false }: PatternOptions,
): Promise<Engine> {
  if (texts.length > MAX_PATTERNS) {
    throw new YarpError("data", `a search takes at most ${MAX_PATTERNS} patterns; join them as 'one|two'`);
  }
  if (texts.some((text) => text === "" || Buffer.byteLength(text) > MAX_PATTERN_BYTES)) {
    throw new YarpError(
      "data",
      `a pattern must be 1 to ${MAX_PATTERN_BYTES} bytes long; '^' matches every line`,
    );
  }
  const sources = fixed ? texts : texts.map(withWordEdges);
  return (
    plainEngine(sources, fixed, ignoreCase) ??
    (await import("./linear-engine.ts")).linearEngine(sources, ignoreCase)
  );
}

/** A line matches when any of `texts` does. The time taken is linear in the line, whatever the pattern. */
export async function compilePattern(texts: readonly string[], options: PatternOptions): Promise<Pattern> {
  const engine = await engineOf(texts, options);
  const source = options.wholeWord ? `(?:^|\\W)(?:${engine.source})(?:\\W|$)` : engine.source;
  const expressions = [engine.compile(source)];
  // A cut is no beginning or end of a line, so a match must keep one character away from it.
  const expressionFor = ({ cutStart, cutEnd }: Edges): Expression =>
    (expressions[2 * Number(cutStart) + Number(cutEnd)] ??= engine.compile(
      `${cutStart ? "." : ""}(?:${source})${cutEnd ? "." : ""}`,
    ));
  const candidateFrom = (text: string, from: number): number => {
    engine.prefilter.lastIndex = from;
    return engine.prefilter.exec(text)?.index ?? Infinity;
  };
  return {
    cost: engine.cost,
    scan(text, edges) {
      const expression = expressionFor(edges);
      const matching: number[] = [];
      let lines = 0;
      for (let start = 0, candidate = candidateFrom(text, 0); start < text.length; lines++) {
        const next = text.indexOf("\n", start) + 1;
        if (candidate < next) {
          if (expression.test(withoutLineEnding(text.slice(start, next)))) matching.push(lines);
          candidate = candidateFrom(text, next);
        }
        start = next;
      }
      return { lines, matching };
    },
    locate(line, edges) {
      const candidate = Math.min(candidateFrom(line, 0), line.length);
      const match = expressionFor(edges).find(line, Math.max(0, candidate - MATCH_LEAD_CHARS));
      if (match === undefined) return candidate;
      // A match such as that of `.*needle` is best shown from its rare part.
      return candidate < match.end ? Math.max(candidate, match.start) : match.start;
    },
  };
}
