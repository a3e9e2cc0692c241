import { StoreBusy } from "../../ports/archive-store.ts";
import type { Acknowledgement } from "../../ports/archive-writer.ts";
import { expire, maintain, type Maintenance } from "../archive/maintenance.ts";
import type { CaptureOperation } from "../archive/operations.ts";
import { prepare, type Preparer } from "../archive/prepare.ts";
import { messageOf } from "../errors.ts";
import { Batcher, type Writing } from "./batcher.ts";
import { type Job, lapseOf } from "./job.ts";
import { failure } from "./protocol.ts";
import { SourceOrder } from "./source-order.ts";

/** Takes an admitted request to its commit: put in order, prepared, then batched or run in slices. */
export class Writer {
  readonly #writing: Writing;
  readonly #preparer: Preparer;
  readonly #order: SourceOrder;
  readonly #batcher: Batcher;
  #isExpiring = false;
  #isStopping = false;

  constructor(writing: Writing, preparer: Preparer) {
    this.#writing = writing;
    this.#preparer = preparer;
    this.#order = new SourceOrder(writing.limits.rememberedSources, (job) => this.#start(job));
    this.#batcher = new Batcher(writing);
  }

  get isIdle(): boolean {
    return this.#order.isEmpty && !this.#isExpiring;
  }

  submit(job: Job): void {
    this.#order.add(job);
  }

  /** Applies `archive.keep_days`. */
  expire(keepDays: number): void {
    const { store, clock } = this.#writing;
    this.#isExpiring = true;
    this.#runSlices(
      expire(keepDays, clock.now(), store),
      () => true,
      (outcome) => {
        this.#isExpiring = false;
        if (outcome?.ok === false) this.#writing.warn(`archive.keep_days was not applied: ${outcome.error}`);
      },
    );
  }

  /** Captures still run to their end. Maintenance ends with its current slice. */
  stopMaintenance(): void {
    this.#isStopping = true;
  }

  #start(job: Job): void {
    const { store, clock } = this.#writing;
    const { operation } = job;
    const lapse = lapseOf(job, clock.monotonic());
    if (lapse !== undefined) return job.finish(lapse);
    if ("session" in operation) return this.#prepare(job, operation);
    const isWanted = (): boolean => lapseOf(job, clock.monotonic()) === undefined;
    this.#runSlices(maintain(operation, store), isWanted, (outcome) => job.finish(outcome));
  }

  #prepare(job: Job, operation: CaptureOperation): void {
    const reject = (error: unknown): void => job.finish(failure("rejected", messageOf(error)));
    try {
      const prepared = job.prepared ?? prepare(operation, this.#preparer);
      if (prepared instanceof Promise) prepared.then((ready) => this.#batcher.add(job, ready), reject);
      else this.#batcher.add(job, prepared);
    } catch (error) {
      reject(error);
    }
  }

  /** Between two slices the broker reads, commits and acknowledges whatever else has come. */
  #runSlices(work: Maintenance, isWanted: () => boolean, end: (outcome?: Acknowledgement) => void): void {
    const { clock } = this.#writing;
    const slice = (): void => {
      if (this.#isStopping || !isWanted()) return end();
      let step: ReturnType<Maintenance["next"]>;
      try {
        step = work.next();
      } catch (error) {
        return end(
          error instanceof StoreBusy
            ? failure("unavailable", error.message)
            : this.#writing.storeFailed(error),
        );
      }
      if (step.done) end(this.#writing.ownsArchive() ? { ok: true, ...step.value } : undefined);
      else if (step.value === 0) clock.nextTurn(slice);
      else clock.after(step.value, slice);
    };
    clock.nextTurn(slice);
  }
}
