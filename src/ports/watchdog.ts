export interface Watchdog {
  /** Runs synchronous work, and stops it in the middle once the time is up: then the result is undefined. */
  within<T>(limitMs: number, work: () => T): T | undefined;
}
