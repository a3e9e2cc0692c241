/**
 * Where a command or script runs `yarp` to print from the archive. This is far wider than the proof that exempts
 * a recovery from the cap: `yarp read ... | tail` costs the model too, and holds a copy too.
 */

export interface YarpUse {
  readonly command: "search" | "read" | "show" | "history" | "run" | "export" | "restore";
  /** The rest of the program, after the command's name. */
  readonly rest: string;
}

const USE =
  /\byarp(?:@[\w.]+)?['"\\]*\s+['"]?(?:(search|read|show|history|run)|archive\s+(export|restore))(?![\w-])['"]?/g;
const TYPED_REFERENCE = /yr_([0-9a-f]{1,32})(?![\w$])|(?<=[\s'"=])([0-9a-f]{4,32})(?![^\s'";|&)\\])/g;

export function yarpUses(program: string): YarpUse[] {
  if (!program.includes("yarp")) return [];
  return Array.from(program.matchAll(USE), (found) => ({
    command: (found[1] ?? found[2]) as YarpUse["command"],
    rest: program.slice(found.index + found[0].length),
  }));
}

export function takesReference({ command }: YarpUse): boolean {
  return command === "search" || command === "read" || command === "show";
}

/** A lone `yarp run`, whose output is archived as a call of its own. */
export function isLoneRun(command: string): boolean {
  return /^\s*(?:cd [^&|;\n]+&&\s*)?yarp run [^&|;\n>]*(?:2>&1\s*)?$/.test(command);
}

/** Every word that could be a reference or the beginning of one, with its `yr_`. */
export function typedReferences(text: string): string[] {
  return Array.from(text.matchAll(TYPED_REFERENCE), ([, marked, bare]) => `yr_${marked ?? bare}`);
}

/** The reference, or its beginning, that a program fetches from; empty where it is known only at run time. */
export function fetchedReference(program: string): string | undefined {
  const rest = yarpUses(program).find(takesReference)?.rest;
  if (rest === undefined) return undefined;
  const digits = /\byr_([0-9a-f]{1,32})\b|^\s+['"]?([0-9a-f]{4,32})\b/.exec(rest);
  if (digits !== null) return `yr_${digits[1] ?? digits[2]}`;
  if (!/^\s+"?[$`]/.test(rest)) return undefined;
  return /\byr_[0-9a-f]{1,32}\b/.exec(program)?.[0] ?? "";
}
