/** The vocabulary of archive schema 1. */

export type Completeness = "complete" | "incomplete" | "unknown";
export type StreamName = "stdout" | "stderr";
/** The snapshots that `yarp search` and `yarp read` can return. */
export type SourceName = StreamName | "result_text" | "source_output";
export type Subject = SourceName | "input" | "result";
export type Stage = "before" | "after";

export interface SessionIdentity {
  readonly agent: string;
  readonly account: string;
  readonly sourceSessionId: string;
  readonly startedAtMs?: number | null;
}

/** Names one call without its reference, as the `--archive-*` flags do. */
export interface CallKey {
  readonly session: SessionIdentity;
  readonly sourceCallId: string;
}

export const MAX_PAYLOAD_BYTES = 1024 ** 3;
export const MAX_STORED_PAYLOAD_BYTES = 64 * 1024 ** 2;

export function mediaTypeOf(subject: Subject, isUtf8: boolean): string {
  if (subject === "input" || subject === "result") return "application/json";
  return isUtf8 ? "text/plain; charset=utf-8" : "application/octet-stream";
}

/** A row of `payloads`. */
export interface StoredPayload {
  /** Of the uncompressed bytes. */
  readonly sha256: Uint8Array;
  readonly compression: "none" | "zstd";
  readonly rawBytes: number;
  readonly body: Uint8Array;
}
