import { YarpError } from "../errors.ts";

/** A frame is an 8-byte big-endian length, then that many bytes. */
const HEADER_BYTES = 8;
const HIGH_WORD = 2 ** 32;

export function frameHeader(length: number): Buffer {
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32BE(Math.floor(length / HIGH_WORD), 0);
  header.writeUInt32BE(length % HIGH_WORD, 4);
  return header;
}

export function encodeFrame(text: string): Buffer {
  const body = Buffer.from(text);
  return Buffer.concat([frameHeader(body.length), body]);
}

/** Cuts a stream into frames. A frame that arrived in one chunk is a view of that chunk, not a copy. */
export class FrameReader {
  readonly #chunks: Uint8Array[] = [];
  #length: number | undefined;
  /** The piece that is being put together from several chunks. */
  #partial: Buffer | undefined;
  #filled = 0;

  push(chunk: Uint8Array): void {
    if (chunk.length > 0) this.#chunks.push(chunk);
  }

  get isBetweenFrames(): boolean {
    return this.#chunks.length === 0 && this.#length === undefined && this.#partial === undefined;
  }

  /** The length of the next frame, once known. Nothing is allocated for it yet. Throws if it is out of range. */
  nextLength(maxBytes: number): number | undefined {
    if (this.#length === undefined) {
      const header = this.#take(HEADER_BYTES);
      if (header === undefined) return undefined;
      this.#length = header.readUInt32BE(0) * HIGH_WORD + header.readUInt32BE(4);
    }
    if (this.#length >= 1 && this.#length <= maxBytes) return this.#length;
    throw new YarpError("data", `a frame must hold 1 to ${maxBytes} bytes, not ${this.#length}`);
  }

  /** The next frame's body, once it is whole. */
  next(maxBytes: number): Buffer | undefined {
    const length = this.nextLength(maxBytes);
    const body = length === undefined ? undefined : this.#take(length);
    if (body !== undefined) this.#length = undefined;
    return body;
  }

  #take(bytes: number): Buffer | undefined {
    for (let chunk = this.#chunks[0]; chunk !== undefined; chunk = this.#chunks[0]) {
      const used = Math.min(chunk.length, bytes - this.#filled);
      if (used === chunk.length) this.#chunks.shift();
      else this.#chunks[0] = chunk.subarray(used);
      if (used === bytes) return Buffer.from(chunk.buffer, chunk.byteOffset, used);

      const piece = (this.#partial ??= Buffer.allocUnsafe(bytes));
      piece.set(chunk.subarray(0, used), this.#filled);
      this.#filled += used;
      if (this.#filled === bytes) {
        this.#partial = undefined;
        this.#filled = 0;
        return piece;
      }
    }
    return undefined;
  }
}

/** The bodies of a stream's frames. A bad length, or an end within a frame, throws a `YarpError` of kind `data`. */
export async function* readFrames(
  source: AsyncIterable<Uint8Array>,
  maxBytes: number,
): AsyncGenerator<Buffer, void> {
  const reader = new FrameReader();
  for await (const chunk of source) {
    reader.push(chunk);
    for (let body = reader.next(maxBytes); body !== undefined; body = reader.next(maxBytes)) yield body;
  }
  if (!reader.isBetweenFrames) throw new YarpError("data", "the input ended in the middle of a frame");
}
