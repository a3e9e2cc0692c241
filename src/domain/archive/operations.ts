import type { CallKey, Completeness, SessionIdentity } from "./model.ts";

export interface CallMetadata {
  readonly sourceCallId: string;
  readonly toolName: string;
  readonly provider?: string | null;
  readonly model?: string | null;
  readonly workingDirectory?: string | null;
  readonly startedAtMs: number;
  readonly requiresStreams: boolean;
}

export interface BeginCall {
  readonly operation: "begin_call";
  readonly session: SessionIdentity;
  readonly call: CallMetadata;
  readonly inputBefore: unknown;
  readonly inputAfter: unknown;
  readonly capturedAtMs: number;
}

export interface ResultBefore extends CallKey {
  readonly operation: "result_before";
  readonly result: unknown;
  readonly fullOutputPath?: string | null;
  readonly capturedAtMs: number;
}

export interface ResultText extends CallKey {
  readonly operation: "result_text";
  readonly text: string;
  readonly sourceCompleteness: Completeness;
  readonly capturedAtMs: number;
}

export interface StageResult extends CallKey {
  readonly operation: "stage_result";
  readonly result: unknown;
  readonly isError: boolean;
  readonly capturedAtMs: number;
}

export interface UpdateFinalResult extends CallKey {
  readonly operation: "update_final_result";
  readonly result: unknown;
  readonly isError: boolean;
  readonly finishedAtMs: number;
}

export interface FinishCall extends CallKey {
  readonly operation: "finish_call";
  readonly result: unknown;
  readonly isError: boolean;
  readonly requirePreResult: boolean;
  readonly finishedAtMs: number;
}

/** A private file holding one raw stream, with the identity that the broker must find at its path. */
export interface Spool {
  readonly path: string;
  /** Decimal, as either can pass 2^53. */
  readonly device: string;
  readonly inode: string;
  readonly bytes: number;
}

interface Streams extends CallKey {
  readonly stdout: Spool;
  readonly stderr: Spool;
  readonly capturedAtMs: number;
}

/** Streams of which at least one was shortened. A stream without a text here was delivered as it is. */
export interface CaptureStreams extends Streams {
  readonly operation: "capture_streams";
  readonly shown: { readonly stdout?: string; readonly stderr?: string };
}

export interface CapturePassthroughStreams extends Streams {
  readonly operation: "capture_passthrough_streams";
}

export interface PruneBefore {
  readonly operation: "prune_before";
  readonly beforeMs: number;
}

export interface Forget {
  readonly operation: "forget";
  /** Whole references. One that is already gone is no error, so that the request can be replayed. */
  readonly archiveRefs: readonly string[];
}

/** What `yarp archive ingest` accepts. */
export type IngestOperation =
  | BeginCall
  | ResultBefore
  | ResultText
  | StageResult
  | UpdateFinalResult
  | FinishCall;
export type CaptureOperation = IngestOperation | CaptureStreams | CapturePassthroughStreams;
export type MaintenanceOperation = PruneBefore | Forget;
export type ArchiveOperation = CaptureOperation | MaintenanceOperation;

/** What a committed operation reports. */
export interface Receipt {
  /** From `begin_call` and `result_text`. */
  readonly archiveRef?: string;
  /** From `result_before`: the full-output file was past the payload limit and is not stored. */
  readonly fullOutputSkipped?: boolean;
  /** From the stream operations: one was past the payload limit, so none is stored, and the call needs none. */
  readonly streamsSkipped?: boolean;
  /** From maintenance. */
  readonly deletedCalls?: number;
  /** From maintenance: the deletion committed, but the files still hold its bytes, for this reason. */
  readonly leftover?: string;
}
