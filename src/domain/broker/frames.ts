import { YarpError } from "../errors.ts";

/** A frame is an 8-byte big-endian length, then that many bytes. */
const HEADER_BYTES = 8;

/** With `nextLength`, the header of the next frame follows, so that its body can be written as it is. */
export function encodeFrame(text: string, nextLength?: number): Buffer {
  const length = Buffer.byteLength(text);
  const bytes = Buffer.allocUnsafe(length + HEADER_BYTES * (nextLength === undefined ? 1 : 2));
  frameHeader(length, bytes);
  bytes.write(text, HEADER_BYTES);
  if (nextLength !== undefined) frameHeader(nextLength, bytes, HEADER_BYTES + length);
  return bytes;
}

export function frameHeader(length: number, bytes = Buffer.allocUnsafe(HEADER_BYTES), at = 0): Buffer {
  for (let index = HEADER_BYTES - 1, rest = length; index >= 0; index--, rest = Math.floor(rest / 256)) {
    bytes[at + index] = rest % 256;
  }
  return bytes;
}

/**
 * Cuts a stream into frames. A frame that arrived in one chunk is a view of that chunk, not a copy.
 * Once `next` has come back empty, no chunk is held, so their buffers may be used again.
 */
export class FrameReader {
  readonly #chunks: Uint8Array[] = [];
  /** Into the first chunk. */
  #offset = 0;
  #headerBytes = 0;
  #length = 0;
  /** A body that is being put together from several chunks. */
  #partial: Buffer | undefined;
  #filled = 0;

  push(chunk: Uint8Array): void {
    if (chunk.length > 0) this.#chunks.push(chunk);
  }

  /** For the end of the stream. Throws if it came within a frame. */
  requireEnd(): void {
    if (this.#chunks.length === 0 && this.#headerBytes === 0) return;
    throw new YarpError("data", "the input ended in the middle of a frame");
  }

  /** The length of the next frame, once known. Nothing is allocated for it yet. Throws if it is out of range. */
  nextLength(maxBytes: number): number | undefined {
    for (; this.#headerBytes < HEADER_BYTES; this.#headerBytes++) {
      const byte = this.#chunks[0]?.[this.#offset];
      if (byte === undefined) return undefined;
      this.#length = this.#length * 256 + byte;
      this.#skip(1);
    }
    if (this.#length >= 1 && this.#length <= maxBytes) return this.#length;
    throw new YarpError("data", `a frame must hold 1 to ${maxBytes} bytes, not ${this.#length}`);
  }

  /** The next frame's body, once it is whole. */
  next(maxBytes: number): Buffer | undefined {
    const length = this.nextLength(maxBytes);
    if (length === undefined) return undefined;
    for (let chunk = this.#chunks[0]; chunk !== undefined; chunk = this.#chunks[0]) {
      const used = Math.min(chunk.length - this.#offset, length - this.#filled);
      const piece = Buffer.from(chunk.buffer, chunk.byteOffset + this.#offset, used);
      this.#skip(used);
      if (used < length) (this.#partial ??= Buffer.allocUnsafe(length)).set(piece, this.#filled);
      this.#filled += used;
      if (this.#filled < length) continue;
      const body = this.#partial ?? piece;
      this.#partial = undefined;
      this.#headerBytes = this.#length = this.#filled = 0;
      return body;
    }
    return undefined;
  }

  #skip(bytes: number): void {
    this.#offset += bytes;
    if (this.#offset !== this.#chunks[0]?.length) return;
    this.#chunks.shift();
    this.#offset = 0;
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
  reader.requireEnd();
}
