export interface Output {
  /** Returns once written. Throws `OutputClosed` when the reader has gone. */
  write(data: string | Uint8Array): void;
  isTerminal(): boolean;
  /** The terminal's width; undefined for a pipe or file. */
  columns(): number | undefined;
}

export interface Terminal {
  readonly stdout: Output;
  readonly stderr: Output;
  stdin(): AsyncIterable<Uint8Array>;
}

export class OutputClosed extends Error {}
