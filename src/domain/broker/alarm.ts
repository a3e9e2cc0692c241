import type { Clock } from "../../ports/clock.ts";

/** One timer for many deadlines. It rings at the earliest that it was given, and is then unset. It keeps no process alive. */
export class Alarm {
  readonly #clock: Clock;
  readonly #ring: () => void;
  #dueAt = Infinity;
  #cancelTimer = (): void => {};

  constructor(clock: Clock, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  ringBy(dueAt: number): void {
    if (dueAt >= this.#dueAt) return;
    this.#cancelTimer();
    this.#dueAt = dueAt;
    const fire = (): void => {
      this.#dueAt = Infinity;
      // If this process was the one held up, the next turn first reads the answers that have come.
      this.#clock.nextTurn(this.#ring);
    };
    const delayMs = Math.max(0, dueAt - this.#clock.monotonic());
    this.#cancelTimer = this.#clock.after(delayMs, fire, { background: true });
  }

  cancel(): void {
    this.#cancelTimer();
    this.#dueAt = Infinity;
  }
}
