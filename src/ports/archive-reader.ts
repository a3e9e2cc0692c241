import type { CallKey, Completeness, Stage, Subject } from "../domain/archive/model.ts";

export interface Snapshot {
  /** The SHA-256 of the content, in hex: equal digests mean equal bytes. */
  readonly digest: string;
  /** Recorded for `result_text` alone. */
  readonly completeness: Completeness | null;
}

export interface ArchivedCall extends CallKey {
  readonly ref: string;
  readonly toolName: string;
  readonly model: string | null;
  readonly workingDirectory: string | null;
  readonly startedAtMs: number;
  /** Null while the call runs, and for good if it was interrupted. */
  readonly finishedAtMs: number | null;
  readonly isError: boolean | null;
  /** False for a call that was refused before it ran. */
  readonly executed: boolean | null;
  readonly snapshots: Readonly<Partial<Record<`${Subject}/${Stage}`, Snapshot>>>;
}

/** Which of a call's snapshots a walk is going to read, so that they can be fetched together. */
export type Wanted = (call: ArchivedCall) => readonly (Snapshot | undefined)[];

export type CallOrder = "newest-first" | "oldest-first";

export interface CallFilter {
  readonly agent?: string;
  /** The host's session id, or its beginning. */
  readonly session?: string;
  /** An absolute path. Calls made below it count too. */
  readonly directory?: string;
  readonly tool?: string;
  /** Leaves out the calls that are known to have succeeded. Some tools tell of a failure only in their result. */
  readonly failedOnly?: boolean;
  readonly sinceMs?: number;
  readonly beforeMs?: number;
}

/**
 * Reads the archive without changing it. A missing archive is an empty one. No read stays open
 * between two steps, so that a slow caller never keeps the broker from trimming its log.
 * Content that is damaged, or was deleted after its call was found, throws a `YarpError` of kind `data`.
 */
export interface ArchiveReader {
  /** At most `limit` calls whose reference begins with `prefix`. `findCall` turns this into one call. */
  callsByRef(prefix: string, limit: number): ArchivedCall[];
  callByKey(key: CallKey): ArchivedCall | undefined;
  /** By the time at which they started, in flat memory. */
  calls(filter: CallFilter, order: CallOrder, wanted?: Wanted): Iterable<ArchivedCall>;
  byteLength(snapshot: Snapshot): number;
  /** The whole content, verified. */
  bytes(snapshot: Snapshot): Uint8Array;
  /** The content in pieces that the caller may keep. It is verified only once the iteration has ended. */
  chunks(snapshot: Snapshot): AsyncIterable<Uint8Array>;
  /** Lets go of the file. The next read opens it again. */
  close(): void;
}
