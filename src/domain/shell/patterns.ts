// The patterns of `pruning.exclude` and `archive.exclude`.
import { fileNameOf } from "./launchers.ts";

export function wordsOfPattern(pattern: string): string[] {
  return pattern.replace(/['"]/g, "").trim().split(/\s+/);
}

/** Whether `words` run the pattern's program, with the pattern's other words after it and in order. */
export function beginsCommand(pattern: readonly string[], words: readonly string[]): boolean {
  const [program = "", ...wanted] = pattern;
  if (!namesProgram(program, words[0] ?? "")) return false;
  let found = 0;
  for (const word of words.slice(1))
    if (found < wanted.length && matchesGlob(wanted[found] ?? "", word)) found += 1;
  return found === wanted.length;
}

/** The same, wherever among `words` the program stands. */
export function containsCommand(pattern: readonly string[], words: readonly string[]): boolean {
  const start = words.findIndex((word) => namesProgram(pattern[0] ?? "", word));
  return start >= 0 && beginsCommand(pattern, words.slice(start));
}

function namesProgram(program: string, word: string): boolean {
  return word !== "" && matchesGlob(fileNameOf(program), fileNameOf(word));
}

/** `*` is any run of characters and `?` any one. It never backtracks further than the last `*`. */
export function matchesGlob(glob: string, text: string): boolean {
  let [inGlob, inText, star, resume] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (glob[inGlob] === "*") [star, resume, inGlob] = [inGlob, inText, inGlob + 1];
    else if (glob[inGlob] === "?" || glob[inGlob] === text[inText])
      [inGlob, inText] = [inGlob + 1, inText + 1];
    else if (star < 0) return false;
    else [inGlob, inText, resume] = [star + 1, resume + 1, resume + 1];
  }
  return /^\**$/.test(glob.slice(inGlob));
}
