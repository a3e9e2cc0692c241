import type { StreamName } from "../domain/archive/model.ts";

/** Takes a chunk that it may not keep. False closes the stream, as a reader that has gone does. */
export type OutputSink = (stream: StreamName, chunk: Uint8Array) => boolean;

export interface Exit {
  /** As a shell reports it: 128+n after a signal, 127 or 126 for a program that could not start. */
  readonly code: number;
  readonly startFailure?: string;
  /** A background process still held a stream, so more may have followed. */
  readonly outputLeftOpen?: boolean;
}

export interface Child {
  /** Resolves once the program has ended and the sink has what it printed. Never rejects. */
  readonly exit: Promise<Exit>;
  /** Until this is called, signals go to the program and do not end this process. */
  releaseSignals(): void;
}

export interface Launcher {
  /** Starts a program, with no shell, on our standard input. Without a sink it gets our other streams too. */
  launch(argv: readonly string[], sink?: OutputSink): Child;
}
