import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { ArchiveOperation } from "../archive/operations.ts";
import type { Prepared } from "../archive/prepare.ts";
import { failure, type Failure } from "./protocol.ts";

/** An admitted request. */
export interface Job {
  readonly operation: ArchiveOperation;
  /** If that was done along with its decoding. */
  readonly prepared?: Prepared;
  readonly source: string;
  readonly sequence: number;
  /** On the monotonic clock. */
  readonly expiresAt: number;
  /** Its client has gone. */
  isAbandoned(): boolean;
  /** Called once. Without an acknowledgement the client is cut off, and its replay policy decides. */
  finish(acknowledgement: Acknowledgement | undefined): void;
}

/** Why work on a job should not begin, if so. */
export function lapseOf(job: Job, now: number): Failure | undefined {
  if (!job.isAbandoned() && now < job.expiresAt) return undefined;
  return failure("deadline", "the deadline passed while the request waited in the broker");
}
