/** What OpenCode's tools do and how OpenCode frames their output. */
import type { ContentBlock } from "../../src/domain/archive/stored-result.ts";
import { type ToolOutput, type ToolUse, withText } from "../../src/domain/capture/tool-call.ts";
import { type Fields, fieldsOf } from "../../src/domain/fields.ts";
import type { McpBlock, ToolResult } from "./api.ts";

type Parts = Omit<ToolOutput, "content" | "extras">;

/** Where OpenCode cuts a result by default. */
const MOST_SHOWN = { lines: 2000, bytes: 50 * 1024 };
const SHELL_STATUS = "\n\n<shell_metadata>\n";
const SEARCH_LIMIT = /\n\n(\(Results (?:are )?truncated\b.{0,200}\))$/;
/** What follows the beginning of any result but the shell's. */
const CUT = /\n\n\.\.\.\d+ (?:lines|bytes) truncated\.\.\.\n\n/;
const REFUSAL =
  /^The user (?:has specified a rule|rejected permission)|^The \S+ tool was called with invalid arguments/;

const textIn = (block: McpBlock): string | undefined =>
  block.type === "text" ? block.text : block.resource?.text;

/** `read` and `skill` give files, with OpenCode's own line numbers and tags. */
export function toolUse(tool: string, args: unknown): ToolUse {
  const { command } = fieldsOf(args);
  if (tool === "bash" && typeof command === "string") return { kind: "shell", command };
  if (tool === "read" || tool === "skill") return { kind: "exact" };
  if (tool === "grep") return { kind: "search" };
  return { kind: tool === "glob" || tool === "list" ? "list" : "other" };
}

export function toolOutput(tool: string, result: ToolResult): ToolOutput {
  if (result.output === undefined) return mcpOutput(result.content ?? []);
  // These fields repeat the text.
  const { output: _tail, preview: _preview, display: _display, ...metadata } = fieldsOf(result.metadata);
  const parts = tool === "bash" ? splitShell(result.output, metadata) : splitOther(result.output, metadata);
  return { content: withText([], result.output), extras: { metadata }, ...parts };
}

/** The message of a call that threw, or nothing if it says that the call never ran. */
export function thrownOutput(error: string): ToolOutput | undefined {
  if (REFUSAL.test(error)) return undefined;
  return { content: withText([], error), isError: true, text: error, notices: "", completeness: "unknown" };
}

export function showInstead(result: ToolResult, text: string): void {
  if (result.output !== undefined) result.output = text;
  else result.content = withText((result.content ?? []).map(asTextBlock), text);
}

function asTextBlock(block: McpBlock): McpBlock {
  const text = textIn(block);
  return text === undefined ? block : { type: "text", text };
}

function mcpOutput(whole: readonly McpBlock[]): ToolOutput {
  const text = whole.flatMap((block) => textIn(block) ?? []).join("\n\n");
  const firstLines = text.slice(0, MOST_SHOWN.bytes).split("\n", MOST_SHOWN.lines).join("\n");
  const shown = Buffer.from(firstLines).toString("utf8", 0, MOST_SHOWN.bytes);
  // Savings count against what OpenCode would show, but the archive keeps all of it.
  const content = (shown === text ? whole : withText(whole.map(asTextBlock), shown)) as ContentBlock[];
  const extras = shown === text ? {} : { uncutContent: whole };
  return { content, extras, isError: false, text, notices: "", completeness: "complete" };
}

function splitShell(whole: string, { exit, truncated, outputPath }: Fields): Parts {
  const exitCode = typeof exit === "number" ? exit : undefined;
  const statusAt = exitCode === undefined ? whole.lastIndexOf(SHELL_STATUS) : -1;
  const body = statusAt < 0 ? whole : whole.slice(0, statusAt);
  const header = `...output truncated...\n\nFull output saved to: ${String(outputPath)}\n\n`;
  const text = truncated && body.startsWith(header) ? body.slice(header.length) : body;
  return {
    text,
    // OpenCode gives the model no exit code, and with lines left out nothing else may show the failure.
    notices: exitCode ? `Exit code ${exitCode}` : whole.slice(body.length).trim(),
    isError: exitCode !== 0,
    completeness: truncated ? "incomplete" : "complete",
    ...(exitCode !== undefined && { exitCode }),
    ...savedIn(outputPath, text === body ? undefined : text),
  };
}

function splitOther(whole: string, { truncated, outputPath }: Fields): Parts {
  const limit = truncated ? SEARCH_LIMIT.exec(whole) : null;
  const cutAt = truncated ? whole.search(CUT) : -1;
  return {
    text: limit ? whole.slice(0, limit.index) : whole,
    notices: limit?.[1] ?? "",
    isError: false,
    completeness: truncated ? "incomplete" : "complete",
    ...savedIn(outputPath, cutAt < 0 ? undefined : whole.slice(0, cutAt)),
  };
}

/** Without an excerpt the text is no longer as OpenCode framed it: another plugin has changed it. */
function savedIn(path: unknown, excerpt: string | undefined): Partial<Parts> {
  return typeof path === "string" ? { fullOutputPath: path, excerpts: excerpt ? [excerpt] : [] } : {};
}
