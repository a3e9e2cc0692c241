import type { ArchiveReader } from "../../ports/archive-reader.ts";
import { findCall } from "./find-call.ts";
import { findLines, type Selection } from "./line-finder.ts";
import type { SearchResult, SourceFindings } from "./search-text.ts";
import { requireSources } from "./sources.ts";

/** Searches every source of a call. It returns only once each has been verified. */
export async function search(
  reader: ArchiveReader,
  reference: string,
  selection: Selection,
): Promise<SearchResult> {
  const call = findCall(reader, reference);
  const sources: SourceFindings[] = [];
  for (const source of requireSources(call)) {
    sources.push({ source, ...(await findLines(reader.chunks(source.snapshot), selection)) });
  }
  return { ref: call.ref, asked: selection, sources };
}

/** Why finding nothing may not mean that the output had nothing. */
export function noMatchAdvice({ sources }: SearchResult, expressions: readonly string[]): string | undefined {
  if (expressions.some((expression) => expression.includes("\\|"))) {
    return "\\| matches a literal bar; for alternatives write 'one|two'";
  }
  const partial = sources.find(({ source }) => source.completeness === "incomplete");
  return partial && `${partial.source.name} holds only the part of the output that the host kept`;
}
