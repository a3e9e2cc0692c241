import { type ArchiveStore, StoreBusy, StoreFailed } from "../../ports/archive-store.ts";
import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import { apply } from "../archive/apply.ts";
import type { Prepared } from "../archive/prepare.ts";
import { messageOf } from "../errors.ts";
import { type Job, lapseOf } from "./job.ts";
import type { BrokerLimits } from "./limits.ts";
import { failure, type Failure } from "./protocol.ts";

const MAX_RETRY_MS = 25;
/** A request gives up on a lock this long before its deadline, so that its client still hears the cause. */
const REPLY_MARGIN_MS = 50;

interface Entry {
  readonly job: Job;
  readonly prepared: Prepared;
}

/** What the parts that write need of the broker. */
export interface Writing {
  readonly store: ArchiveStore;
  readonly clock: Clock;
  readonly limits: BrokerLimits;
  /** Whether the open archive is still the one at its path, and ours alone. If not, the broker stops. */
  ownsArchive(): boolean;
  /** Whether there is just one connection, so that no other request can join a batch. */
  hasLoneClient(): boolean;
  /** Reports a failure of the store, which stops the broker unless the archive is known to be sound. */
  storeFailed(error: unknown): Failure;
  /** Keeps a failure that no client is told of. */
  warn(message: string): void;
}

/** Commits prepared requests together, each in a savepoint, and acknowledges them only afterwards. */
export class Batcher {
  readonly #writing: Writing;
  #ready: Entry[] = [];
  #isScheduled = false;
  #retryMs = 1;

  constructor(writing: Writing) {
    this.#writing = writing;
  }

  add(job: Job, prepared: Prepared): void {
    this.#ready.push({ job, prepared });
    if (this.#isScheduled || !this.#writing.hasLoneClient()) return this.#schedule();
    this.#isScheduled = true;
    this.#flush();
  }

  // No timer gathers a batch: it is whatever arrived while the last one was being synced.
  #schedule(): void {
    if (this.#isScheduled || this.#ready.length === 0) return;
    this.#isScheduled = true;
    this.#writing.clock.nextTurn(() => this.#flush());
  }

  #flush(): void {
    const batch = this.#takeBatch();
    try {
      if (batch.length > 0) this.#write(batch);
    } catch (error) {
      if (error instanceof StoreBusy) return this.#retry(batch, error);
      const cause = this.#writing.storeFailed(error);
      for (const { job } of batch) job.finish(cause);
    }
    this.#retryMs = 1;
    this.#isScheduled = false;
    this.#schedule();
  }

  #takeBatch(): Entry[] {
    const { clock, limits } = this.#writing;
    const now = clock.monotonic();
    const batch: Entry[] = [];
    let bytes = 0;
    for (let next = this.#ready[0]; next && batch.length < limits.batchRequests; next = this.#ready[0]) {
      if (batch.length > 0 && bytes + next.prepared.storedBytes > limits.batchBytes) break;
      this.#ready.shift();
      const lapse = lapseOf(next.job, now);
      if (lapse === undefined) {
        batch.push(next);
        bytes += next.prepared.storedBytes;
      } else next.job.finish(lapse);
    }
    return batch;
  }

  #write(batch: readonly Entry[]): void {
    const acknowledgements = this.#transact(batch);
    // A commit to a deleted file is no commit. Its clients replay on the next broker.
    const isKept = this.#writing.ownsArchive();
    batch.forEach(({ job }, at) => job.finish(isKept ? acknowledgements[at] : undefined));
    if (isKept) this.#checkpoint();
  }

  #transact(batch: readonly Entry[]): Acknowledgement[] {
    const { store } = this.#writing;
    store.begin();
    try {
      const acknowledgements = batch.map(({ prepared }) => applyInSavepoint(prepared, store));
      store.commit();
      return acknowledgements;
    } catch (error) {
      throw rollBackAfter(error, store);
    }
  }

  #checkpoint(): void {
    try {
      this.#writing.store.checkpoint("bounded");
    } catch (error) {
      if (error instanceof StoreBusy) return;
      this.#writing.warn(`a checkpoint failed: ${this.#writing.storeFailed(error).error}`);
    }
  }

  #retry(batch: readonly Entry[], busy: StoreBusy): void {
    const { clock } = this.#writing;
    const tooLate = clock.monotonic() + this.#retryMs + REPLY_MARGIN_MS;
    const entries = [...batch, ...this.#ready];
    const isHopeless = ({ job }: Entry): boolean => job.expiresAt <= tooLate || job.isAbandoned();
    const hopeless = entries.filter(isHopeless);
    this.#ready = entries.filter((entry) => !isHopeless(entry));
    for (const { job } of hopeless) job.finish(failure("deadline", busy.message));
    clock.after(this.#retryMs, () => this.#flush());
    this.#retryMs = Math.min(this.#retryMs * 2, MAX_RETRY_MS);
  }
}

function applyInSavepoint(prepared: Prepared, store: ArchiveStore): Acknowledgement {
  store.savepoint();
  let acknowledgement: Acknowledgement;
  try {
    acknowledgement = { ok: true, ...apply(prepared, store) };
  } catch (error) {
    // After a failure of its own, the store may have ended the whole transaction.
    if (error instanceof StoreBusy || error instanceof StoreFailed) throw error;
    store.rollBackSavepoint();
    return failure("rejected", messageOf(error));
  }
  store.release();
  return acknowledgement;
}

/** Gives the failure to report: the first one, which a failed rollback turns into an unsafe one. */
function rollBackAfter(error: unknown, store: ArchiveStore): unknown {
  try {
    store.rollBack();
    return error;
  } catch (second) {
    return new StoreFailed("unsafe", `${messageOf(error)}; the rollback failed too: ${messageOf(second)}`);
  }
}
