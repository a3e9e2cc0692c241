export interface TimerOptions {
  /** The timer alone does not keep the process alive. */
  readonly background?: boolean;
}

export interface Clock {
  /** Milliseconds since the epoch, for timestamps. */
  now(): number;
  /** Milliseconds that never go back, for deadlines. */
  monotonic(): number;
  /** Calls back once after the delay, unless the returned function is called first. */
  after(delayMs: number, callback: () => void, options?: TimerOptions): () => void;
  /** Calls back on the next turn of the event loop, after pending I/O. */
  nextTurn(callback: () => void): void;
}
