import { RE2JS, RE2JSSyntaxException } from "re2js";
import { YarpError } from "../errors.ts";
import type { Engine } from "./engine.ts";
import { prefilterOf } from "./prefilter.ts";

/** Counted repeats multiply a pattern's size. */
const MAX_PROGRAM_SIZE = 8400;

function compile(source: string, flags: number): RE2JS {
  try {
    return RE2JS.compile(source, flags);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    const advice = /\(\?<?[=!]|\\[1-9]/.test(source)
      ? "look-around and back-references are not supported"
      : "escape special characters with a backslash, or add -F to search for plain text";
    throw new YarpError(
      "data",
      `invalid pattern '${source.slice(0, 80)}': ${error.getDescription()}; ${advice}`,
    );
  }
}

/** Runs any pattern in time linear in the line. */
export function linearEngine(texts: readonly string[], ignoreCase: boolean): Engine {
  const flags = ignoreCase ? RE2JS.CASE_INSENSITIVE : 0;
  // Each is compiled alone first, so that a stray bracket in one cannot pair with ours.
  const [first, ...others] = texts.map((text) => compile(text, flags));
  const any =
    first !== undefined && others.length === 0
      ? first
      : compile(texts.map((text) => `(?:${text})`).join("|"), flags);
  if (any.programSize() > MAX_PROGRAM_SIZE) {
    throw new YarpError(
      "data",
      "the pattern is too large once its repeats are spelled out; use + or smaller counts",
    );
  }
  return {
    source: any.pattern(),
    cost: any.programSize(),
    prefilter: prefilterOf(any),
    compile(source) {
      const expression = source === any.pattern() ? any : compile(source, flags);
      return {
        test: (line) => expression.test(line),
        find(line, from) {
          const matcher = expression.matcher(line);
          return matcher.find(from) ? { start: matcher.start(), end: matcher.end() } : undefined;
        },
      };
    },
  };
}
