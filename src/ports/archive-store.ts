import type {
  CallKey,
  Completeness,
  SessionIdentity,
  Stage,
  StoredPayload,
  Subject,
} from "../domain/archive/model.ts";
import type { CallMetadata } from "../domain/archive/operations.ts";
import { YarpError } from "../domain/errors.ts";

/** Another process holds a lock. It is the only failure worth a retry. */
export class StoreBusy extends YarpError {
  constructor(options?: ErrorOptions) {
    super("io", "another process holds the archive's lock", options);
  }
}

/** Any other failure of the store. After `full` the archive is sound, and a later write may succeed. */
export class StoreFailed extends YarpError {
  readonly reason: "full" | "unsafe";

  constructor(reason: "full" | "unsafe", message: string, options?: ErrorOptions) {
    super("io", message, options);
    this.reason = reason;
  }
}

/** The one writable connection. No method waits for a lock; each may throw `StoreBusy` or `StoreFailed`. */
export interface ArchiveStore extends ArchiveRows {
  /** Takes the write lock. */
  begin(): void;
  /** One at a time, within a transaction. It ends by `release` or `rollBackSavepoint`. */
  savepoint(): void;
  release(): void;
  rollBackSavepoint(): void;
  /** Durable on return. */
  commit(): void;
  /** Does nothing if a failure has ended the transaction already. */
  rollBack(): void;
  /**
   * Outside a transaction. `bounded` is cheap enough to follow every commit: it works only when the
   * log has passed its limit. `truncate` empties the log. False if a reader kept it from finishing.
   */
  checkpoint(mode: "bounded" | "truncate"): boolean;
  /** Whether the archive's path still leads to the files that were opened. */
  isAtPath(): boolean;
  close(): void;

  /** Whether free pages can be given back without a rewrite, which an archive made by 0.2.1 needs once. */
  isCompactable(): boolean;
  /** Outside a transaction. Rewrites the whole file from its live rows, or throws `StoreFailed` if the disk has no room. */
  rewrite(): void;
  /** Within a transaction. Gives back one slice of free pages, and says whether more are left. */
  releaseFreePages(): boolean;
}

export interface CallOutcome {
  readonly status: "started" | "finished";
  readonly isError: boolean | null;
  readonly executed: boolean | null;
  readonly finishedAtMs: number | null;
}

export interface CallRow extends Required<Omit<CallMetadata, "sourceCallId">>, CallOutcome {
  readonly id: number;
  readonly archiveRef: string;
}

export interface SnapshotRow {
  readonly subject: Subject;
  readonly stage: Stage;
  readonly completeness: Completeness | null;
  readonly payload: Pick<StoredPayload, "sha256">;
}

export interface NewSnapshot extends SnapshotRow {
  readonly mediaType: string;
  readonly capturedAtMs: number;
  readonly payload: StoredPayload;
}

export interface CallAge extends Pick<CallOutcome, "finishedAtMs"> {
  readonly id: number;
  readonly startedAtMs: number;
}

/** Plain reads and writes of rows, within a transaction. The rules on them are the domain's. */
export interface ArchiveRows {
  /** Finds or adds the session, and returns its id. The first start time given stays. */
  saveSession(session: SessionIdentity): number;
  /** Adds a started call under a new random reference, unless the session has that call already. */
  addCall(sessionId: number, call: CallMetadata): Pick<CallRow, "id" | "archiveRef"> | undefined;
  findCall(key: CallKey): CallRow | undefined;
  findCallId(archiveRef: string): number | undefined;
  setOutcome(callId: number, outcome: CallOutcome): void;
  waiveStreams(callId: number): void;
  snapshotsOf(callId: number): SnapshotRow[];
  /** Adds snapshots that the call does not have, and those of their payloads that are new. */
  addSnapshots(callId: number, snapshots: readonly NewSnapshot[]): void;
  /** Also deletes its payload, if no other snapshot has it. */
  deleteSnapshot(callId: number, snapshot: SnapshotRow): void;
  /** The next calls by id. */
  callsAfter(callId: number, limit: number): CallAge[];
  /** Deletes a call with its snapshots and the payloads that only they had. Returns their stored bytes. */
  deleteCall(callId: number): number;
}
