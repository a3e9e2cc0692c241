import type { ToolOutput, ToolUse } from "../domain/capture/tool-call.ts";

/** A finished call from a transcript, as its host's hook would have seen it. */
export interface PastCall {
  /** In lower case, and the same across hosts for the common tools: `bash`, `read`, `edit`. */
  readonly tool: string;
  readonly input: unknown;
  readonly use: ToolUse;
  readonly output: ToolOutput;
  readonly workingDirectory?: string;
}

export interface BadLine {
  /** Names the file, the line and the cause. */
  readonly fault: string;
}

export interface Transcripts {
  /** The calls of a file, or of standard input for `-`, in the order made and in flat memory. */
  read(file: string): AsyncIterable<PastCall | BadLine>;
}
