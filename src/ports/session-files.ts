export interface KeptOutput {
  readonly path: string;
  /** What follows the session's prefix in the file's name. */
  readonly label: string;
  readonly writtenAtMs: number;
}

/**
 * What one session's processes leave for each other in a private temporary folder, where a host starts a
 * process for each call. Nothing here throws: without the folder, nothing is remembered.
 */
export interface SessionFiles {
  /** True for only one process of the session. */
  claim(name: string): boolean;
  recall(): unknown;
  remember(state: unknown): void;
  /** Where the agent's shell may leave an output: in this folder, as the prefix, a label and the suffix. */
  outputPlace(): { readonly folder: string; readonly prefix: string; readonly suffix: string } | undefined;
  outputs(): KeptOutput[];
  beginningOf(output: KeptOutput, bytes: number): string;
  discard(output: KeptOutput): void;
  /** Deletes what any session has left unused for too long. */
  sweep(): void;
}
