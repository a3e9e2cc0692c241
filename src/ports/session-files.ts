export interface KeptOutput {
  readonly path: string;
  /** What follows the session's prefix in the file's name. */
  readonly label: string;
  readonly writtenAtMs: number;
}

/** Where the agent's shell may leave an output while `permit` exists: in the folder, as prefix, label and suffix. */
export type OutputPlace = Readonly<Record<"folder" | "prefix" | "suffix" | "permit", string>>;

/**
 * What one session's processes leave for each other in a private temporary folder, where a host starts a
 * process for each call. Nothing here throws: without the folder, nothing is remembered.
 */
export interface SessionFiles {
  /** True for only one process of the session. */
  claim(name: string): boolean;
  /** All that was remembered, oldest first. */
  recall(): unknown[];
  /** Adds to it, so that processes which end together lose nothing. */
  remember(note: unknown): void;
  outputPlace(): OutputPlace | undefined;
  /** Makes or deletes the place's `permit`. */
  permitOutputs(isPermitted: boolean): void;
  outputs(): KeptOutput[];
  beginningOf(output: KeptOutput, bytes: number): string;
  discard(output: KeptOutput): void;
  /** Deletes what any session has left unused for too long. */
  sweep(): void;
}
