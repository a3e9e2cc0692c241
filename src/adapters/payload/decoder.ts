import type { StoredPayload } from "../../domain/archive/model.ts";
import { messageOf, YarpError } from "../../domain/errors.ts";

const CHUNK_BYTES = 1024 ** 2;
const LEAST_CHUNK_BYTES = 64;

// Fetched on use: most hooks decode nothing, and loading these takes a fifth as long as starting Node.
const crypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");
const zlib = (): typeof import("node:zlib") => process.getBuiltinModule("node:zlib");

/** The columns of `payloads`, named as in `StoredPayload`. */
export const PAYLOAD_COLUMNS = "sha256, compression, uncompressed_byte_length AS rawBytes, body";

export function digestOf({ sha256 }: StoredPayload): string {
  return Buffer.from(sha256).toString("hex");
}

export class DamagedPayload extends YarpError {
  constructor(payload: StoredPayload, cause: string) {
    super("data", `archived payload ${digestOf(payload)} is damaged: ${cause}`);
  }
}

/** The whole content, verified. */
export function decodePayload(payload: StoredPayload): Uint8Array {
  try {
    // With room for all of it and a byte more, zlib fills one buffer and copies nothing.
    const room = Math.max(payload.rawBytes + 1, LEAST_CHUNK_BYTES);
    const bytes =
      payload.compression === "zstd"
        ? zlib().zstdDecompressSync(payload.body, { chunkSize: room, maxOutputLength: room })
        : payload.body;
    check(payload, bytes.length, crypto().hash("sha256", bytes));
    return bytes;
  } catch (error) {
    throw new DamagedPayload(payload, messageOf(error));
  }
}

/** The content in pieces that the caller may keep. It is verified only once the iteration has ended. */
export async function* payloadChunks(payload: StoredPayload): AsyncGenerator<Uint8Array> {
  if (payload.compression === "none" || payload.rawBytes <= CHUNK_BYTES) {
    const bytes = decodePayload(payload);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    return;
  }
  try {
    const digest = crypto().createHash("sha256");
    let length = 0;
    const chunks: AsyncIterable<Buffer> = zlib()
      .createZstdDecompress({ chunkSize: CHUNK_BYTES })
      .end(payload.body);
    for await (const chunk of chunks) {
      length += chunk.length;
      if (length > payload.rawBytes) break;
      digest.update(chunk);
      yield chunk;
    }
    check(payload, length, digest.digest("hex"));
  } catch (error) {
    throw new DamagedPayload(payload, messageOf(error));
  }
}

// Node's zstd can return part of a truncated frame without an error.
function check(payload: StoredPayload, length: number, digest: string): void {
  const { rawBytes } = payload;
  if (length !== rawBytes) throw new Error(`it does not have its recorded length of ${rawBytes} bytes`);
  if (digest !== digestOf(payload)) throw new Error("its content does not match its SHA-256");
}
