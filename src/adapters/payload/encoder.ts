import { isUtf8 } from "node:buffer";
import { createHash, hash } from "node:crypto";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { constants, type ZstdOptions, createZstdCompress, zstdCompressSync, zstdDecompress } from "node:zlib";
import { MAX_PAYLOAD_BYTES, MAX_STORED_PAYLOAD_BYTES } from "../../domain/archive/model.ts";
import { type EncodedPayload, type PayloadEncoder, PayloadTooLarge } from "../../ports/payload-encoder.ts";
import { Turns } from "./turns.ts";
import { Utf8Check } from "./utf8-check.ts";

/** Below this, setting up zstd costs more than the few bytes that it could save. */
const LEAST_COMPRESSED_BYTES = 512;
/** Up to this, the work takes a millisecond or two, and is not worth a thread. */
const MOST_INLINE_BYTES = 256 * 1024;
const MOST_BYTES_PER_CHAR = 3;
const CHUNK_BYTES = 1024 ** 2;
const LARGE_BYTES = 2 * CHUNK_BYTES;
/** Half of the thread pool, so that smaller files are still read meanwhile. */
const LARGE_FILES_AT_ONCE = 2;
const WORTHWHILE_RATIO = 0.95;

let scratch: Buffer | undefined;
let largeFileTurns: Turns | undefined;

export const payloadEncoder: PayloadEncoder = {
  encodeText: (text) =>
    text.length <= MOST_INLINE_BYTES ? encodeInline(borrowedBytes(text)) : encodeChunks(textChunks(text)),
  // A text is in memory already, and bounded by its admission. A file can bring 64 MiB with a short request.
  encodeFile: (chunks) => encodeChunks(chunks, (largeFileTurns ??= new Turns(LARGE_FILES_AT_ONCE))),
};

/** Valid until the next call. `Buffer.from` would measure the text first, and leave garbage of its size. */
function borrowedBytes(text: string): Buffer {
  scratch ??= Buffer.allocUnsafe(MOST_INLINE_BYTES * MOST_BYTES_PER_CHAR);
  return scratch.subarray(0, scratch.write(text));
}

function encodeInline(raw: Buffer): EncodedPayload {
  const packed = raw.length < LEAST_COMPRESSED_BYTES ? raw : zstdCompressSync(raw, inlineOptions(raw));
  const isPacked = packed !== raw && packed.length <= raw.length * WORTHWHILE_RATIO;
  return {
    sha256: hash("sha256", raw, "buffer"),
    compression: isPacked ? "zstd" : "none",
    rawBytes: raw.length,
    body: isPacked ? packed : Buffer.from(raw),
    isUtf8: isUtf8(raw),
  };
}

// On the event loop, level 1 is a fifth quicker than the default for 2% more bytes.
function inlineOptions(raw: Buffer): ZstdOptions {
  return { chunkSize: Math.ceil(raw.length / 2), params: { [constants.ZSTD_c_compressionLevel]: 1 } };
}

async function* textChunks(text: string): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  for (let at = 0; at < text.length;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const { read, written } = encoder.encodeInto(text.slice(at, at + CHUNK_BYTES + 1), chunk);
    at += read;
    yield chunk.subarray(0, written);
  }
}

/** With `turns`, a large source waits for one. */
async function encodeChunks(
  chunks: AsyncIterable<Uint8Array>,
  turns?: Turns,
): Promise<EncodedPayload | undefined> {
  const rest = chunks[Symbol.asyncIterator]();
  const head: Uint8Array[] = [];
  const encode = (): Promise<EncodedPayload> =>
    encodeStream(async function* () {
      yield* head.splice(0);
      yield* { [Symbol.asyncIterator]: () => rest };
    });
  try {
    for (let bytes = 0; bytes <= LARGE_BYTES;) {
      const next = await rest.next();
      if (next.done) return bytes <= MOST_INLINE_BYTES ? encodeInline(Buffer.concat(head)) : await encode();
      head.push(next.value);
      bytes += next.value.length;
    }
    return await (turns?.run(encode) ?? encode());
  } catch (error) {
    if (error instanceof PayloadTooLarge) return undefined;
    throw error;
  } finally {
    await rest.return?.();
  }
}

/** Compresses on the thread pool into one frame, and holds only the compressed bytes. */
async function encodeStream(source: () => AsyncIterable<Uint8Array>): Promise<EncodedPayload> {
  const [digest, text] = [createHash("sha256"), new Utf8Check()];
  const pieces: Buffer[] = [];
  let [rawBytes, packedBytes] = [0, 0];
  await pipeline(
    async function* () {
      for await (const chunk of source()) {
        rawBytes += chunk.length;
        if (rawBytes > MAX_PAYLOAD_BYTES) throw new PayloadTooLarge();
        digest.update(chunk);
        text.add(chunk);
        yield chunk;
      }
    },
    createZstdCompress({ chunkSize: CHUNK_BYTES }),
    async (packed: AsyncIterable<Buffer>) => {
      for await (const piece of packed) {
        pieces.push(piece);
        packedBytes += piece.length;
        if (Math.min(packedBytes, rawBytes) > MAX_STORED_PAYLOAD_BYTES) throw new PayloadTooLarge();
      }
    },
  );
  const packed = Buffer.concat(pieces.splice(0));
  const isPacked = packedBytes <= rawBytes * WORTHWHILE_RATIO || rawBytes > MAX_STORED_PAYLOAD_BYTES;
  return {
    sha256: digest.digest(),
    compression: isPacked ? "zstd" : "none",
    rawBytes,
    // The source may have changed by now, so its raw bytes come back from the frame.
    body: isPacked ? packed : await promisify(zstdDecompress)(packed, { chunkSize: rawBytes + 1 }),
    isUtf8: text.isValid(),
  };
}
