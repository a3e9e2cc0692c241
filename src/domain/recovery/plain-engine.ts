/** Most searches are for words. Those have nothing to backtrack over, and need not wait for re2js to load. */
import type { Engine } from "./engine.ts";

// Text, escaped punctuation, `.`, `^`, `$` and `|`: no repeat, group or class.
const PLAIN = /^(?:[^\\*+?()[\]{}]|\\[!-/:-@[-`{-~])*$/u;
const TOKEN = /\\?./gsu;
const OPERATORS = new Set([".", "^", "$", "|"]);

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

function tokensOf(text: string, fixed: boolean): string[] {
  if (fixed) return Array.from(text, literal);
  return (text.match(TOKEN) ?? []).map((token) =>
    OPERATORS.has(token) ? token : literal(token.replace(/^\\/, "")),
  );
}

/** Undefined unless every pattern is plain. */
export function plainEngine(
  texts: readonly string[],
  fixed: boolean,
  ignoreCase: boolean,
): Engine | undefined {
  if (!fixed && !texts.every((text) => PLAIN.test(text))) return undefined;
  const patterns = texts.map((text) => tokensOf(text, fixed));
  const unanchored = patterns.map((tokens) =>
    tokens.filter((token) => token !== "^" && token !== "$").join(""),
  );
  const flags = ignoreCase ? "gisu" : "gsu";
  return {
    source: patterns.map((tokens) => tokens.join("")).join("|"),
    cost: patterns.flat().length,
    prefilter: new RegExp(unanchored.join("|"), flags),
    compile(source) {
      const expression = new RegExp(source, flags);
      const find = (line: string, from: number): { start: number; end: number } | undefined => {
        expression.lastIndex = from;
        const match = expression.exec(line);
        return match === null ? undefined : { start: match.index, end: expression.lastIndex };
      };
      return { find, test: (line) => find(line, 0) !== undefined };
    },
  };
}
