/** The fullest output that the archive has of a call. */
import type { ArchivedCall, ArchiveReader } from "../../ports/archive-reader.ts";
import type { Completeness, SourceName } from "../archive/model.ts";
import { sourcesOf } from "../recovery/sources.ts";
import { jsonAt, viewOfResult } from "./stored-json.ts";

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface OriginalPart {
  /** `result` where the call has no source, and the host's own result is all there is. */
  readonly name: SourceName | "result";
  readonly completeness: Completeness;
  readonly bytes: number;
  /** Verified only once the iteration has ended. */
  chunks(): Chunks;
}

const KEPT_BYTES = 1024 ** 2;

export function originalOf(reader: ArchiveReader, call: ArchivedCall): OriginalPart[] {
  const sources = sourcesOf(call).map(({ name, completeness, snapshot }) => ({
    name,
    completeness,
    bytes: reader.byteLength(snapshot),
    chunks: () => reader.chunks(snapshot),
  }));
  if (sources.length > 0) return sources;
  const result = call.snapshots["result/before"] ?? call.snapshots["result/after"];
  const text = Buffer.from(viewOfResult(jsonAt(reader, result)).text);
  return [{ name: "result", completeness: "unknown", bytes: text.length, chunks: () => [text] }];
}

/** The same parts, safe to print as they are read. Large ones are read twice, to keep memory flat. */
export async function verified(parts: readonly OriginalPart[]): Promise<OriginalPart[]> {
  const checked: OriginalPart[] = [];
  for (const part of parts) {
    const kept: Uint8Array[] = [];
    const isSmall = part.bytes <= KEPT_BYTES;
    for await (const chunk of part.chunks()) if (isSmall) kept.push(chunk);
    checked.push(isSmall ? { ...part, chunks: () => kept } : part);
  }
  return checked;
}
