import type { Job } from "./job.ts";
import { failure, orderKeyOf } from "./protocol.ts";

/** A longer key is not remembered, so that the cache is bounded in bytes too. */
const MAX_KEY_CHARS = 1024;

interface Latest {
  readonly sequence: number;
  readonly operation: string;
}

/**
 * Starts the jobs of one call one at a time, whichever clients sent them, and refuses a job that its own
 * source has since overtaken: one that a dropped connection delivered late, say.
 */
export class SourceOrder {
  readonly #capacity: number;
  readonly #start: (job: Job) => void;
  /** For each call with a job under way, those that wait behind it. */
  readonly #queues = new Map<string, Job[]>();
  /** Oldest first. Once a source is forgotten, the archive's lifecycle and content checks stand alone. */
  readonly #latest = new Map<string, Latest>();

  constructor(capacity: number, start: (job: Job) => void) {
    this.#capacity = capacity;
    this.#start = start;
  }

  get rememberedSources(): number {
    return this.#latest.size;
  }

  get isEmpty(): boolean {
    return this.#queues.size === 0;
  }

  add(job: Job): void {
    const call = orderKeyOf(job.operation);
    const source = job.source + call;
    const { operation } = job.operation;
    const fault = this.#remember(source, { sequence: job.sequence, operation });
    if (fault !== undefined) return job.finish(failure("rejected", fault));

    const ordered: Job = {
      ...job,
      finish: (acknowledgement) => {
        const endsCall = operation === "finish_call" || operation === "update_final_result";
        if (endsCall && acknowledgement?.ok) this.#latest.delete(source);
        this.#startNext(call);
        job.finish(acknowledgement);
      },
    };
    const queue = this.#queues.get(call);
    if (queue !== undefined) return void queue.push(ordered);
    this.#queues.set(call, []);
    this.#start(ordered);
  }

  #startNext(call: string): void {
    const next = this.#queues.get(call)?.shift();
    if (next === undefined) this.#queues.delete(call);
    else this.#start(next);
  }

  #remember(source: string, next: Latest): string | undefined {
    const latest = this.#latest.get(source);
    if (latest !== undefined) {
      if (next.sequence < latest.sequence) return "a later request for this call has already arrived";
      if (next.sequence === latest.sequence && next.operation !== latest.operation) {
        return "the sequence number was already used for another operation";
      }
      this.#latest.delete(source);
    }
    if (source.length <= MAX_KEY_CHARS) this.#latest.set(source, next);
    if (this.#latest.size > this.#capacity) this.#latest.delete(this.#latest.keys().next().value ?? "");
    return undefined;
  }
}
