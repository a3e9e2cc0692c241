import type { Acknowledgement, ArchiveWriter } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import type { CaptureOperation } from "../archive/operations.ts";

export type Failure = Extract<Acknowledgement, { ok: false }>;

/** Kept up to date in place. A host with one process per call saves it as JSON, and hands it to the next. */
export interface SessionMemory {
  /** The latest pause, until a write succeeds. */
  pause?: { readonly fromMs: number; readonly lengthMs: number };
  /** The kinds of fault that the user was told of. */
  warned?: string[];
  /** Where the host saved the output of excluded calls. */
  withheldFiles?: string[];
  /** The processes that excluded calls left running. */
  withheldProcesses?: string[];
}

const FIRST_PAUSE_MS = 4000;
const LONGEST_PAUSE_MS = 60_000;

/** A session's way to the archive. It remembers failures, so that a broken archive does not hold up every call. */
export class ArchiveLink {
  readonly #writer: ArchiveWriter;
  readonly #clock: Clock;
  readonly #onFailure: (failure: Failure) => void;
  readonly #memory: SessionMemory;
  #mismatch: Failure | undefined;

  constructor(
    writer: ArchiveWriter,
    clock: Clock,
    memory: SessionMemory,
    onFailure: (failure: Failure) => void,
  ) {
    this.#writer = writer;
    this.#clock = clock;
    this.#memory = memory;
    this.#onFailure = onFailure;
  }

  /** The archive failed a short while ago. */
  get isPaused(): boolean {
    const { pause } = this.#memory;
    return pause !== undefined && Math.abs(this.#clock.now() - pause.fromMs) < pause.lengthMs;
  }

  /** A rejection is left to the caller, who may have another way. */
  async attempt(operation: CaptureOperation, deadlineMs: number): Promise<Acknowledgement> {
    if (this.#mismatch) return this.#mismatch;
    const answer = await this.#writer.send(operation, deadlineMs);
    if (answer.ok) delete this.#memory.pause;
    else if (answer.cause !== "rejected") this.#pause(answer);
    return answer;
  }

  async commit(operation: CaptureOperation, deadlineMs: number): Promise<Acknowledgement> {
    const answer = await this.attempt(operation, deadlineMs);
    if (isRejection(answer)) this.#onFailure(answer);
    return answer;
  }

  #pause(failure: Failure): void {
    if (failure.cause === "version-mismatch") this.#mismatch = failure;
    // Requests that were in flight together count as one failure.
    if (!this.isPaused) {
      const last = this.#memory.pause;
      const lengthMs = last ? Math.min(last.lengthMs * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
      this.#memory.pause = { fromMs: this.#clock.now(), lengthMs };
    }
    this.#onFailure(failure);
  }
}

export function isRejection(answer: Acknowledgement): answer is Failure & { cause: "rejected" } {
  return !answer.ok && answer.cause === "rejected";
}
