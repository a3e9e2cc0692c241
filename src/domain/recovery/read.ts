import type { ArchiveReader } from "../../ports/archive-reader.ts";
import type { SourceName } from "../archive/model.ts";
import { YarpError } from "../errors.ts";
import { headWithin } from "../text/clip.ts";
import { printableText } from "./excerpt.ts";
import { findCall } from "./find-call.ts";
import { type RecoveryLimits, withinLimits } from "./limits.ts";
import { asBuffer, NEWLINE } from "./line-blocks.ts";
import { chooseSource } from "./sources.ts";

/** Lines count from 1 and include `to`; bytes count from 0 and exclude it. */
export interface Range {
  readonly unit: "lines" | "bytes";
  readonly from: number;
  readonly to: number;
}

export interface ReadRequest {
  readonly reference: string;
  readonly source: string | undefined;
  readonly range: Range;
}

export interface Reading {
  readonly bytes: Buffer;
  /** Set when the range goes past the end. Together with the bytes it is within the limits. */
  readonly note?: string;
}

/** The beginning of a range, as far as the limits let it go. */
interface Extract {
  readonly bytes: Buffer;
  /** A range that gives these bytes, or the start of a line that is too long to give. */
  readonly readable: Range;
  readonly overLimit: boolean;
  /** The size of the source in the range's unit, where the range goes past it. */
  readonly shortOf: number | undefined;
}

const NOTE_BYTES = 128;

function rangeText({ unit, from, to }: Range): string {
  return `${unit === "bytes" ? "--bytes " : ""}${from}:${to}`;
}

export function readCommand(ref: string, source: SourceName, range: Range): string {
  return `yarp read ${ref} ${source} ${rangeText(range)}`;
}

export function parseRange(unit: Range["unit"], text: string): Range {
  const [from = Number.NaN, to = Number.NaN] = /^\d{1,15}:\d{1,15}$/.test(text)
    ? text.split(":").map(Number)
    : [];
  if (unit === "lines" ? from >= 1 && to >= from : to > from) return { unit, from, to };
  const form =
    unit === "lines"
      ? "FIRST:LAST, counted from 1, such as 10:40"
      : "START:END, counted from 0 and without END, such as 0:4096";
  throw new YarpError("usage", `'${text.slice(0, 40)}' is not a range of ${unit}; write ${form}`);
}

/** Copies a bounded span out of a stream whose start may be learnt on the way. */
function keep(kept: Buffer[], chunk: Buffer, offset: number, start: number, length: number): void {
  if (offset + chunk.length <= start || offset >= start + length) return;
  kept.push(chunk.subarray(Math.max(0, start - offset), start + length - offset));
}

async function extractBytes(
  chunks: AsyncIterable<Uint8Array>,
  range: Range,
  limits: RecoveryLimits,
): Promise<Extract> {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    keep(kept, asBuffer(chunk), size, range.from, Math.min(range.to - range.from, limits.recovery_cap_bytes));
    size += chunk.length;
  }
  const bytes = firstLines(Buffer.concat(kept), limits.recovery_cap_lines).bytes;
  const to = range.from + bytes.length;
  const shortOf = range.to > size ? size : undefined;
  return { bytes, readable: { ...range, to }, overLimit: to < Math.min(range.to, size), shortOf };
}

async function extractLines(
  chunks: AsyncIterable<Uint8Array>,
  range: Range,
  limits: RecoveryLimits,
): Promise<Extract> {
  const kept: Buffer[] = [];
  let [size, lines, lineStart] = [0, 0, 0];
  let start = range.from === 1 ? 0 : Infinity;
  for await (const piece of chunks) {
    const chunk = asBuffer(piece);
    for (let at = chunk.indexOf(NEWLINE); at >= 0 && lines < range.to; at = chunk.indexOf(NEWLINE, at + 1)) {
      lineStart = size + at + 1;
      if (++lines === range.from - 1) start = lineStart;
    }
    keep(kept, chunk, size, start, limits.recovery_cap_bytes);
    size += chunk.length;
  }
  if (lines < range.to && size > lineStart) lines++;
  const head = Buffer.concat(kept);
  const wholeLines = start + head.length >= size ? head : head.subarray(0, head.lastIndexOf(NEWLINE) + 1);
  const wanted = lines - range.from + 1;
  const { bytes, count } = firstLines(wholeLines, Math.min(wanted, limits.recovery_cap_lines));
  const readable: Range =
    count > 0
      ? { ...range, to: range.from + count - 1 }
      : { unit: "bytes", from: start, to: start + head.length };
  return { bytes, readable, overLimit: count < wanted, shortOf: lines < range.to ? lines : undefined };
}

export function firstLines(bytes: Buffer, most: number): { bytes: Buffer; count: number } {
  let [end, count] = [0, 0];
  for (; end < bytes.length && count < most; count++) end = bytes.indexOf(NEWLINE, end) + 1 || bytes.length;
  return { bytes: bytes.subarray(0, end), count };
}

/** The exact bytes of a range. It returns only once the whole source has been verified. */
export async function read(
  reader: ArchiveReader,
  request: ReadRequest,
  limits: RecoveryLimits,
): Promise<Reading> {
  const { range } = request;
  const call = findCall(reader, request.reference);
  const source = chooseSource(call, request.source, rangeText(range));
  const extract = range.unit === "lines" ? extractLines : extractBytes;
  const { bytes, readable, overLimit, shortOf } = await extract(
    reader.chunks(source.snapshot),
    range,
    limits,
  );
  if (!overLimit && shortOf === undefined) return { bytes };
  const lines = firstLines(bytes, Infinity).count;
  if (!overLimit && withinLimits(bytes.length + NOTE_BYTES, lines + 1, limits)) {
    return {
      bytes,
      note: `${range.from}:${range.to} goes past the end of ${source.name}, which has ${shortOf} ${range.unit}`,
    };
  }
  const subject = readable.unit === range.unit ? `${range.from}:${range.to}` : `line ${range.from} alone`;
  throw new YarpError(
    "data",
    `${subject} is more than one read may return (${limits.recovery_cap_lines} lines, ${limits.recovery_cap_bytes} bytes); start with: ${readCommand(call.ref, source.name, readable)}`,
  );
}

/** The same text with nothing that can drive a terminal. Spelling codes out makes it longer. */
export function forTerminal({ bytes, note }: Reading, limits: RecoveryLimits): Reading {
  const text = printableText(bytes.toString());
  const room = limits.recovery_cap_bytes - NOTE_BYTES;
  if (Buffer.byteLength(text) <= Math.max(room, bytes.length)) return { bytes: Buffer.from(text), note };
  const cut = "cut short, as control codes are spelled out on a terminal; a pipe gets the exact bytes";
  return { bytes: Buffer.from(headWithin(text, room)), note: cut };
}
