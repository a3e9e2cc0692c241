/** A tool call in no host's terms. A hook translates its host's events into these. */
import type { Completeness } from "../archive/model.ts";
import type { ContentBlock } from "../archive/stored-result.ts";

/** What a call does, as far as its tool's name and input tell. */
export type ToolUse =
  | { readonly kind: "shell"; readonly command: string }
  | { readonly kind: "file-view"; readonly path: string; readonly firstLine?: number }
  | { readonly kind: "search" | "list" | "other" }
  /** Archived, but never shortened. */
  | { readonly kind: "exact" };

export interface ToolCall {
  /** The host's id for the call. */
  readonly id: string;
  readonly toolName: string;
  readonly input: unknown;
  readonly use: ToolUse;
  /** What the model asked for, where the host or another hook has changed it on the way here. */
  readonly askedInput?: unknown;
  readonly workingDirectory: string;
  readonly provider?: string;
  readonly model?: string;
  /** The result goes to a script, not to the model, so it is neither wrapped nor shortened. */
  readonly nested?: boolean;
  /** The running process, of an earlier call, that this one writes to or polls. */
  readonly processId?: string;
  /** Given only by a host where a rewritten command keeps its permissions. */
  readonly rewriting?: Rewriting;
}

export interface Rewriting {
  /** If so, `pruning.wrap = "auto"` leaves the command alone. */
  readonly hostKeepsOutput: boolean;
  inputFor(command: string): unknown;
}

/** A result as the host hands it to the model. */
export interface HostResult {
  readonly content: readonly ContentBlock[];
  readonly isError: boolean;
  readonly exitCode?: number;
  /** The host's own fields, archived beside the content. Leave out copies of the text. */
  readonly extras?: Readonly<Record<string, unknown>>;
}

/** A result, with the tool's own output told apart from what the host added. */
export interface ToolOutput extends HostResult {
  /** The tool's output as far as the host shows it, without the host's notices. */
  readonly text: string;
  /** Whether `text` is all that the tool gave. */
  readonly completeness: Completeness;
  /** The host's lines (exit code, timeout, paging) to end a shortened result with, worded to stay true there. */
  readonly notices: string;
  /** A file with the whole output. It must come from the host's own fields, never from output text. */
  readonly fullOutputPath?: string;
  /**
   * For a host where another hook may have changed the text: its pieces that should begin or end that file.
   * The file is used only if there are some, and they all do.
   */
  readonly excerpts?: readonly string[];
  /** The host's name for a process that runs on, and whose further output later calls fetch. */
  readonly processId?: string;
}

/** All text blocks as the model receives them. */
export function textOf(content: readonly ContentBlock[]): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Puts one text in the place of all text blocks. Other blocks keep their order. */
export function withText<Block extends { readonly type: string }>(
  content: readonly Block[],
  text: string,
): (Block | { type: "text"; text: string })[] {
  const others = content.filter((block) => block.type !== "text");
  const at = Math.max(
    0,
    content.findIndex((block) => block.type === "text"),
  );
  return [...others.slice(0, at), { type: "text", text }, ...others.slice(at)];
}
