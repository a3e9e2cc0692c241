import type { ArchivedCall, ArchiveReader } from "../../ports/archive-reader.ts";
import type { Excerpt } from "../recovery/excerpt.ts";
import { findLines } from "../recovery/line-finder.ts";
import type { Pattern } from "../recovery/pattern.ts";
import { type OriginalPart, originalOf } from "./original.ts";

/** How many lines of a call's output match, and the first of them. */
export interface Hit {
  readonly matches: number;
  readonly source: OriginalPart["name"];
  readonly line: number;
  readonly excerpt: Excerpt;
}

export async function grepCall(
  reader: ArchiveReader,
  call: ArchivedCall,
  pattern: Pattern,
): Promise<Hit | undefined> {
  let first: Omit<Hit, "matches"> | undefined;
  let matches = 0;
  for (const part of originalOf(reader, call)) {
    const found = await findLines(part.chunks(), {
      pattern,
      invert: false,
      before: 0,
      after: 0,
      maxResults: 1,
    });
    const [line] = found.lines;
    matches += found.matches;
    first ??= line && { source: part.name, line: line.number, excerpt: line.excerpt };
  }
  return first && { matches, ...first };
}
