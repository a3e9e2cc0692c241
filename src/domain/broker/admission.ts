import type { Clock } from "../../ports/clock.ts";
import type { BrokerLimits } from "./limits.ts";

/** A client with one request. */
export interface Applicant {
  admitted(): void;
  /** Asked of the admitted, once each `stallMs`, while another waits for room. */
  yieldIfStalled(): void;
}

/**
 * Bounds the requests in the broker, by number and by size. A client has one at most and queues anew for
 * its next, which makes the order of arrival a round robin.
 */
export class Admission {
  readonly #limits: BrokerLimits;
  readonly #clock: Clock;
  /** Each with the bytes that it counts for. */
  readonly #waiting = new Map<Applicant, number>();
  readonly #admitted = new Map<Applicant, number>();
  #bytes = 0;
  #isWatching = false;

  constructor(limits: BrokerLimits, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
  }

  /** `admitted` may be called before this returns. */
  apply(applicant: Applicant, bytes: number): void {
    this.#waiting.set(applicant, bytes > this.#limits.smallRequestBytes ? bytes : 0);
    this.#admitWaiting();
  }

  leave(applicant: Applicant): void {
    this.#bytes -= this.#admitted.get(applicant) ?? 0;
    this.#admitted.delete(applicant);
    this.#waiting.delete(applicant);
    this.#admitWaiting();
  }

  #admitWaiting(): void {
    // Small requests pass a large one that has no room yet. Large ones do not, or it might never get any.
    let isLargeWaiting = false;
    for (const [applicant, bytes] of this.#waiting) {
      if (this.#admitted.size >= this.#limits.admittedRequests) break;
      if (bytes > 0 && (isLargeWaiting ||= this.#bytes + bytes > this.#limits.admittedBytes)) continue;
      this.#waiting.delete(applicant);
      this.#admitted.set(applicant, bytes);
      this.#bytes += bytes;
      applicant.admitted();
    }
    this.#watchForStalls();
  }

  #watchForStalls(): void {
    if (this.#isWatching || this.#waiting.size === 0) return;
    this.#isWatching = true;
    const check = (): void => {
      if (this.#waiting.size > 0)
        for (const holder of Array.from(this.#admitted.keys())) holder.yieldIfStalled();
      this.#isWatching = false;
      this.#watchForStalls();
    };
    // If the broker itself was the one held up, the next turn first reads what has come.
    this.#clock.after(this.#limits.stallMs, () => this.#clock.nextTurn(check), { background: true });
  }
}
