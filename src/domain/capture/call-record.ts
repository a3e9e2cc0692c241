import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import type { CallKey, StreamName } from "../archive/model.ts";
import type { CaptureStreams, Spool } from "../archive/operations.ts";
import type { StoredResult } from "../archive/stored-result.ts";
import type { ArchiveLink } from "./archive-link.ts";
import type { FullOutput } from "./full-output.ts";
import type { ToolOutput } from "./tool-call.ts";

export type Spooled = Readonly<Record<StreamName, Spool>>;
type Answer = Promise<Acknowledgement>;

const DEADLINE_MS = 5000;
/** The slowest that a large source may be committed. */
const BYTES_PER_MS = 10_000;

/** The writes of one call that has begun. They are applied in order, whether or not they are awaited. */
export class CallRecord {
  readonly key: CallKey;
  readonly ref: string;
  readonly #link: ArchiveLink;
  readonly #clock: Clock;
  #deadlineMs = DEADLINE_MS;
  #isStaged = false;

  constructor(key: CallKey, ref: string, link: ArchiveLink, clock: Clock) {
    this.key = key;
    this.ref = ref;
    this.#link = link;
    this.#clock = clock;
  }

  before(result: StoredResult): Answer {
    return this.#link.commit({ operation: "result_before", ...this.#stamp(), result }, this.#deadlineMs);
  }

  /** If this is rejected, `before` may still succeed. */
  beforeWithFile(result: StoredResult, { path: fullOutputPath, bytes }: FullOutput): Answer {
    const operation = { operation: "result_before", ...this.#stamp(), result, fullOutputPath } as const;
    return this.#link.attempt(operation, this.#allow(bytes));
  }

  text({ text, completeness: sourceCompleteness }: ToolOutput): Answer {
    const operation = { operation: "result_text", ...this.#stamp(), text, sourceCompleteness } as const;
    return this.#link.commit(operation, this.#allow(text.length));
  }

  streams({ stdout, stderr }: Spooled, shown?: CaptureStreams["shown"]): Answer {
    const streams = { ...this.#stamp(), stdout, stderr };
    return this.#link.commit(
      shown
        ? { operation: "capture_streams", ...streams, shown }
        : { operation: "capture_passthrough_streams", ...streams },
      this.#allow(stdout.bytes + stderr.bytes),
    );
  }

  stage(result: StoredResult): Answer {
    this.#isStaged = true;
    const operation = {
      operation: "stage_result",
      ...this.#stamp(),
      result,
      isError: result.isError,
    } as const;
    return this.#link.commit(operation, this.#deadlineMs);
  }

  finish(result: StoredResult, hasRun: boolean): Answer {
    const ending = { ...this.key, result, isError: result.isError, finishedAtMs: this.#clock.now() };
    return this.#link.commit(
      this.#isStaged
        ? { operation: "update_final_result", ...ending }
        : { operation: "finish_call", ...ending, requirePreResult: hasRun },
      this.#deadlineMs,
    );
  }

  #stamp(): CallKey & { capturedAtMs: number } {
    return { ...this.key, capturedAtMs: this.#clock.now() };
  }

  /** The call's later writes wait behind this one, so they get the longer deadline too. */
  #allow(bytes: number): number {
    return (this.#deadlineMs += Math.floor(bytes / BYTES_PER_MS));
  }
}
