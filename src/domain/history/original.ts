/** The fullest output that the archive has of a call. */
import type { ArchivedCall, ArchiveReader } from "../../ports/archive-reader.ts";
import type { Completeness, SourceName } from "../archive/model.ts";
import { printableText } from "../recovery/excerpt.ts";
import { BlockSplitter } from "../recovery/line-blocks.ts";
import { sourcesOf } from "../recovery/sources.ts";
import { stripAnsi } from "../text/control-codes.ts";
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

/** The text in pieces that end where a line does, but for lines too long to hold. Nothing is given twice. */
async function* texts(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const ready: string[] = [];
  let given = 0;
  const splitter = new BlockSplitter(({ bytes, offset }) => {
    ready.push(decoder.decode(bytes.subarray(given - offset), { stream: true }));
    given = offset + bytes.length;
  });
  for await (const chunk of chunks) {
    splitter.write(chunk);
    yield* ready.splice(0);
  }
  splitter.end();
  yield ready.join("") + decoder.decode();
}

export async function* printableChunks(chunks: Chunks): AsyncGenerator<string> {
  for await (const text of texts(chunks)) yield printableText(text);
}

/** Batches of lines, without colours and line endings. Of a line too long to hold, only the beginning. */
export async function* plainLines(chunks: Chunks): AsyncGenerator<string[]> {
  let midLine = false;
  for await (const text of texts(chunks)) {
    if (text === "") continue;
    const lines = stripAnsi(text).split(/\r?\n/);
    yield lines.slice(Number(midLine), text.endsWith("\n") ? -1 : undefined);
    midLine = !text.endsWith("\n");
  }
}
