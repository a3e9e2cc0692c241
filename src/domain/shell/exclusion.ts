// `archive.exclude` is a privacy control: a call that may name what it lists is excluded.
import { launchOfCommand } from "./launchers.ts";
import { covers, type NamedPath, pathPatterns, segmentsOf, setsAsWildcards } from "./path-patterns.ts";
import { containsCommand, wordsOfPattern } from "./patterns.ts";
import { parseShell } from "./syntax.ts";

export interface CallToJudge {
  /** A tool's input, as its host gave it. */
  readonly input: unknown;
  readonly workingDirectory?: string | null;
}

interface Mentions {
  /** Each run of words that may be a command. */
  readonly commands: string[][];
  readonly paths: Set<string>;
  readonly globs: Set<string>;
  /** It may work in another folder than the call's own. */
  moves: boolean;
}

// What a tool writes to a file, or says to a person, is not what it runs or opens.
const PROSE_KEY = /^(content|(old|new)_?(text|str|string|source)|description|justification)$/i;
const FOLDER_KEY = /dir|cwd|folder/i;
const MOVING_WORD = /^(cd|pushd|--(cwd|dir|directory|chdir|prefix|work-tree))$/;
const UNKNOWN_START = /^.*(\$\{?\w+\}?|\))\/|^~[^/]*\//;
const MAX_PATH_CHARS = 4096;
const MAX_SHELL_DEPTH = 4;

export function isExcluded(
  call: CallToJudge,
  patterns: readonly string[],
  home: string | undefined,
): boolean {
  const listed = patterns.map((pattern) => pattern.trim()).filter((pattern) => pattern !== "");
  if (listed.length === 0) return false;
  const mentions = mentionsIn(call.input);
  const folder = call.workingDirectory ? folded(call.workingDirectory) : undefined;
  const fromHome = (path: string): string =>
    home ? path.replace(/^(~|\$home|\$\{home\})(?=\/|$)/, () => folded(home)) : path;
  const named = (paths: Iterable<string>, isGlob: boolean): NamedPath[] =>
    [...paths].flatMap((path) => placesOf(fromHome(path), folder, mentions.moves, isGlob));
  const paths = [...named([".", ...mentions.paths], false), ...named(mentions.globs, true)];
  return listed.map(folded).some((pattern) => {
    const command = wordsOfPattern(pattern);
    const mayBeCommand = command.length > 1 || !pattern.includes("/") || /bin\/[\w.-]+$/.test(pattern);
    if (mayBeCommand && mentions.commands.some((words) => containsCommand(command, words))) return true;
    return pathPatterns(fromHome(pattern)).some((wanted) => paths.some((path) => covers(wanted, path)));
  });
}

/** macOS takes names that differ in case or composition for the same, and hosts try other spaces and apostrophes. */
function folded(text: string): string {
  return text.normalize("NFKC").replaceAll("\u2019", "'").toLowerCase();
}

/** Hosts also take a path as `@path` or as a URL. */
function pathIn(text: string): string {
  const path = text.replace(/^@/, "");
  if (!path.startsWith("file://")) return path;
  return path
    .replace(/^file:\/\/[^/]*/, "")
    .replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());
}

function placesOf(path: string, folder: string | undefined, moves: boolean, isGlob: boolean): NamedPath[] {
  const place = (text: string, isRooted: boolean): NamedPath => ({
    segments: segmentsOf(text),
    isRooted,
    isGlob,
  });
  const rest = path.replace(UNKNOWN_START, "");
  if (rest.startsWith("/")) return [place(rest, true)];
  if (folder === undefined) return [place(rest, false)];
  const here = place(`${folder}/${rest}`, true);
  return moves || rest !== path ? [here, place(rest, false)] : [here];
}

function mentionsIn(input: unknown): Mentions {
  const mentions: Mentions = { commands: [], paths: new Set(), globs: new Set(), moves: false };
  const pending = [input];
  for (const value of pending) {
    if (typeof value === "string") {
      addPath(mentions.paths, folded(pathIn(value)));
      addLooseWords(mentions, value);
      addParsedWords(mentions, value, 0);
    } else if (typeof value === "object" && value !== null) {
      if (Array.isArray(value))
        mentions.commands.push(value.filter((word) => typeof word === "string").map(folded));
      for (const [key, member] of Object.entries(value)) {
        mentions.moves ||= FOLDER_KEY.test(key);
        if (typeof member !== "string" || !PROSE_KEY.test(key)) pending.push(member);
      }
    }
  }
  return mentions;
}

function addPath(paths: Set<string>, path: string): void {
  if (path !== "" && path.length <= MAX_PATH_CHARS) paths.add(path);
}

/** Needs no grammar, so it reads broken text, scripts inside quotes and other languages too. */
function addLooseWords(mentions: Mentions, text: string): void {
  mentions.moves ||= /\s-C/.test(text);
  const joined = folded(text)
    .replaceAll("\\\n", "")
    .replace(/\$\{(\w+)\}/g, "$$$1");
  for (const [quoted] of joined.matchAll(/"[^"\n]*"|'[^'\n]*'/g))
    addPath(mentions.paths, quoted.slice(1, -1));
  // A quote or an escape may lie inside a word, or between two.
  for (const plain of new Set([joined.replace(/['"\\]/g, ""), joined.replace(/['"]|\\[nt]?/g, " ")])) {
    for (const command of plain.split(/[;|&\n]/)) {
      const words = command.split(/[\s()`<>=,:@{}[\]!]+/).filter((word) => word !== "");
      mentions.commands.push(words);
      for (const word of words) {
        mentions.moves ||= MOVING_WORD.test(word);
        addPath(mentions.paths, word);
        // As in `-f.env`, or `${file:-.env}`.
        if (word.startsWith("-")) for (const start of [1, 2]) addPath(mentions.paths, word.slice(start));
      }
    }
  }
}

function addParsedWords(mentions: Mentions, text: string, depth: number): void {
  for (const command of parseShell(text).commands) {
    mentions.commands.push(command.words.map(({ value }) => folded(value)));
    for (const { value, form } of [
      ...command.assignments,
      ...command.words,
      ...command.redirects.map(({ target }) => target),
    ]) {
      const path = folded(value).replace(/^[\w-]+=/, "");
      addPath(mentions.paths, path);
      if (form === "glob" || form === "variable") {
        addPath(mentions.globs, setsAsWildcards(path).replace(/(?<!\$)\{[^{}]*\}/g, "*"));
      }
    }
    const { script } = launchOfCommand(command);
    if (script !== undefined && depth < MAX_SHELL_DEPTH) addParsedWords(mentions, script, depth + 1);
  }
}
