import { continuesDiff, startsDiff } from "./formats/diff.ts";
import { isListed } from "./formats/listing.ts";
import { hitOf } from "./formats/search.ts";
import { type Line, opening } from "./line.ts";
import type { OutputKind } from "./treatment.ts";

/** Lines in a row that are of one format. `text` is whatever has none of the others. */
export interface Part {
  readonly format: "diff" | "search" | "listing" | "text";
  readonly lines: readonly Line[];
}

const [LEAST_HITS, LEAST_PATHS] = [4, 8];
const DIAGNOSIS = /^\S+:\d+(?::\d+: |: (?:fatal |[a-z]+: |[A-Z]\w+(?:Error|Warning)|in |Failure|undefined ))/;

/** Compilers and some test runners start their lines as a search does. */
const isVerdict = (text: string): boolean => DIAGNOSIS.test(text) || text.endsWith(": Passed");

/** Cuts the output of a list of commands where its format changes. */
export function partsOf(
  lines: readonly Line[],
  outputs: readonly OutputKind[],
  isRun: boolean,
  hasFailed: boolean,
): Part[] {
  const maySearch = !(isRun || hasFailed) || outputs.includes("search");
  const parts: Part[] = [];
  let textStart = 0;
  for (let start = 0; start < lines.length;) {
    const [format, end] = formatAt(lines, start, maySearch, isRun && !outputs.includes("diff"));
    if (format !== "text") {
      if (start > textStart) parts.push({ format: "text", lines: lines.slice(textStart, start) });
      parts.push({ format, lines: lines.slice(start, end) });
      textStart = end;
    }
    start = end;
  }
  if (textStart < lines.length) parts.push({ format: "text", lines: lines.slice(textStart) });
  return parts;
}

function formatAt(
  lines: readonly Line[],
  start: number,
  maySearch: boolean,
  isRun: boolean,
): [Part["format"], number] {
  const first = lines[start] as Line;
  const endOf = (belongs: (line: Line) => boolean): number => {
    let end = start + 1;
    while (end < lines.length && belongs(lines[end] as Line)) end++;
    return end;
  };
  // In a run, a diff is how a test or formatter explains its failure, unless it is git's own.
  if (startsDiff(first) && (!isRun || first.text.startsWith("diff --git ")))
    return ["diff", endOf(continuesDiff)];
  if (maySearch && hitOf(first)) {
    const end = endOf((line) => line.text === "--" || hitOf(line) !== undefined);
    const diagnoses = lines.slice(start, end).filter((line) => isVerdict(opening(line))).length;
    return [end - start >= LEAST_HITS && diagnoses * 5 < end - start ? "search" : "text", end];
  }
  if (isRun || !isListed(first)) return ["text", start + 1];
  const end = endOf((line) => isListed(line) || /^(?:total \S+|[\w-]*)$/.test(opening(line)));
  return [end - start >= LEAST_PATHS ? "listing" : "text", end];
}
