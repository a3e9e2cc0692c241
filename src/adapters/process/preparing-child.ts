import { decodeAndPrepare } from "../../domain/broker/large-requests.ts";
import { MAX_FRAME_BYTES } from "../../domain/broker/limits.ts";
import { readFrames } from "../../domain/broker/frames.ts";
import { spoolReader } from "../fs/spool-reader.ts";
import { payloadEncoder } from "../payload/encoder.ts";

/** The program that `prepareInChild` runs: one frame on stdin, one message back. */
export async function main(): Promise<void> {
  const purpose = process.argv[2] === "write" ? "write" : "ingest";
  const preparer = { encoder: payloadEncoder, spools: spoolReader() };
  for await (const frame of readFrames(process.stdin, MAX_FRAME_BYTES)) {
    process.send?.(await decodeAndPrepare(frame, purpose, preparer));
  }
}
