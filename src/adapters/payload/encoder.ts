import { isUtf8 } from "node:buffer";
import { createHash, hash } from "node:crypto";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { constants, type ZstdOptions, createZstdCompress, zstdCompressSync, zstdDecompress } from "node:zlib";
import { MAX_PAYLOAD_BYTES, MAX_STORED_PAYLOAD_BYTES } from "../../domain/archive/model.ts";
import { type EncodedPayload, type PayloadEncoder, PayloadTooLarge } from "../../ports/payload-encoder.ts";
import { Utf8Check } from "./utf8-check.ts";

/** Below this, setting up zstd costs more than the few bytes that it could save. */
const LEAST_COMPRESSED_BYTES = 512;
/** Up to this, the work takes a millisecond or two, and is not worth a thread. */
const MOST_INLINE_BYTES = 256 * 1024;
const CHUNK_BYTES = 1024 ** 2;
const WORTHWHILE_RATIO = 0.95;

export const payloadEncoder: PayloadEncoder = {
  encodeText: (text) =>
    text.length <= MOST_INLINE_BYTES ? encodeInline(Buffer.from(text)) : encodeFile(textChunks(text)),
  encodeFile,
};

function encodeInline(raw: Buffer): EncodedPayload {
  const packed = raw.length < LEAST_COMPRESSED_BYTES ? raw : zstdCompressSync(raw, inlineOptions(raw));
  const isPacked = packed !== raw && packed.length <= raw.length * WORTHWHILE_RATIO;
  return {
    sha256: hash("sha256", raw, "buffer"),
    compression: isPacked ? "zstd" : "none",
    rawBytes: raw.length,
    body: isPacked ? packed : raw,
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

async function encodeFile(chunks: AsyncIterable<Uint8Array>): Promise<EncodedPayload | undefined> {
  const rest = chunks[Symbol.asyncIterator]();
  try {
    const head: Uint8Array[] = [];
    for (let bytes = 0; bytes <= MOST_INLINE_BYTES;) {
      const next = await rest.next();
      if (next.done) return encodeInline(Buffer.concat(head));
      head.push(next.value);
      bytes += next.value.length;
    }
    return await encodeStream(async function* () {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => rest };
    });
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
