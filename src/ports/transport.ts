export interface ConnectionEvents {
  /** On a client's connection, the chunk is valid only during the call. */
  data(chunk: Uint8Array): void;
  /** Called once, whichever side ended it and why. */
  closed(): void;
}

/** An ordered stream of bytes between a client and the broker. No method throws. */
export interface Connection {
  listen(events: ConnectionEvents): void;
  write(parts: readonly Uint8Array[]): void;
  pause(): void;
  resume(): void;
  /** What is not yet with the system is lost. */
  close(): void;
}

/** A client's way to one archive's broker. Only `holdProcess` keeps a process alive. Failures throw `YarpError`. */
export interface Transport {
  /** The archive's canonical path. */
  archive(): string;
  /** Undefined if no broker is listening. */
  connect(): Promise<Connection | undefined>;
  /**
   * Starts a broker, or waits while another client does, and resolves when it is worth connecting again:
   * with true if it started one.
   */
  start(): Promise<boolean>;
  /** Keeps the process alive until `releaseProcess`. The pair costs far less than a new timer. */
  holdProcess(): void;
  releaseProcess(): void;
}

export interface ListenerEvents {
  connection(connection: Connection): void;
  /** The system asks the process to end. */
  interrupted(): void;
}

/** The broker's side. Whoever has one holds the archive's lifetime lock. */
export interface Listener {
  /** The archive's canonical path. */
  readonly archive: string;
  readonly pid: number;
  /** Clients that came earlier have been kept waiting, and are handed over first. */
  listen(events: ListenerEvents): void;
  /** False once the lock file was deleted or replaced, as another broker may then start. */
  holdsLock(): boolean;
  /** False once clients can no longer find the socket. */
  isReachable(): boolean;
  /** Takes no more clients, and removes the socket and its address. */
  close(): void;
  /** Lets the next broker start. */
  unlock(): void;
}
