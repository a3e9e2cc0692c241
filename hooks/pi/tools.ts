/** What Pi's tools do and how Pi frames their output. Pure, so that `yarp replay` shares it. */
import type { ContentBlock } from "../../src/domain/archive/stored-result.ts";
import {
  type HostResult,
  textOf,
  type ToolOutput,
  type ToolUse,
} from "../../src/domain/capture/tool-call.ts";
import { type Fields, fieldsOf } from "../../src/domain/fields.ts";

export interface PiResult {
  readonly content: readonly ContentBlock[];
  readonly isError: boolean;
  readonly details?: unknown;
  readonly structuredContent?: unknown;
}

type Parts = Pick<
  ToolOutput,
  "text" | "completeness" | "notices" | "fullOutputPath" | "excerpts" | "processId" | "exitCode"
>;

/** Pi's notices are short, so only this much of a text's end is searched for them. */
const NOTICE_CHARS = 1024;
const SHELL_STATUS =
  /(?:^|\n\n)(Command (?:exited with code (\d+)|aborted|timed out after .+|terminated without an exit code))$/;
const SHELL_CUT =
  /\n\n\[Showing (?:lines|last) .*?\. ((?:Full output|Could not save the full output): .*)\]$/;
const READ_CUT = /\n\n\[Showing (lines \d+-\d+ of \d+).*\. (Use offset=\d+ to continue\.)\]$/;
const READ_LIMIT = /\n\n(\[\d+ more lines in file\. Use offset=\d+ to continue\.\])$/;
const LISTING_LIMIT = /\n\n(\[.*(?:limit reached|lines truncated).*\])$/;
/** How an MCP or `codemode` result shows that its middle is gone. */
const MIDDLE_CUT =
  /^\n?Warning: truncated output [^\n]*\nTotal output lines: \d+\n\n(.*?)…\d+ (?:chars|tokens) truncated…(.*)$/s;
const LAST_NOTICE = /\n\n\[.*\]$/;
/** How `exec_command`, `write_stdin` and `codemode` begin a result. */
const HEADER =
  /^((?:(?:Command|Chunk ID|Wall time|Process|Original token count|Script)\b.*\n){1,6})Output:\n/;
const EXIT_IN_HEADER = /^Process exited with code (-?\d+)$/m;

const PROCESS_IN_HEADER = /^Process running with session ID (\S+)$/m;

const stringOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const integerOf = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) ? Number(value) : undefined;
const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** The field of a shell tool's input that holds its command. */
export function commandField(toolName: string): "command" | "cmd" | undefined {
  if (toolName === "bash") return "command";
  return toolName === "exec_command" ? "cmd" : undefined;
}

/** `write_stdin` talks to a process that `exec_command` left running. */
export function processIdIn(toolName: string, input: unknown): string | undefined {
  return toolName === "write_stdin" ? String(fieldsOf(input).session_id) : undefined;
}

export function toolUse(toolName: string, input: unknown): ToolUse {
  const fields = fieldsOf(input);
  const field = commandField(toolName);
  const command = field && stringOf(fields[field]);
  if (command !== undefined) return { kind: "shell", command };
  const path = stringOf(fields.path);
  if (toolName === "read" && path !== undefined) {
    return { kind: "file-view", path, firstLine: Math.max(1, integerOf(Number(fields.offset)) ?? 1) };
  }
  if (toolName === "grep") return { kind: "search" };
  return { kind: toolName === "find" || toolName === "ls" ? "list" : "other" };
}

/** `progress` is the call's last partial result: on a timeout, nothing else but text names Pi's full-output file. */
export function toolOutput(toolName: string, result: PiResult, progress?: unknown): ToolOutput {
  const { exitCode, ...parts } = split(toolName, result, progress);
  return { ...hostResult(result), ...parts, ...(exitCode !== undefined && { exitCode }) };
}

/** Pi repeats a tool's text in `details` and `structuredContent`; the archive needs it once. */
export function hostResult({ content, isError, details, structuredContent }: PiResult): HostResult {
  const { truncation } = fieldsOf(details);
  const { output, exit_code } = fieldsOf(structuredContent);
  const isCopy = (value: unknown): boolean => typeof value === "string" && textOf(content).startsWith(value);
  const without = (value: unknown, key: string): Fields => ({ ...fieldsOf(value), [key]: undefined });
  const extras = {
    details: truncation ? { ...fieldsOf(details), truncation: without(truncation, "content") } : details,
    structuredContent:
      exit_code !== undefined || isCopy(output) ? without(structuredContent, "output") : structuredContent,
  };
  return {
    content,
    isError,
    extras: isCopy(structuredContent) ? without(extras, "structuredContent") : extras,
  };
}

function split(toolName: string, result: PiResult, progress: unknown): Parts {
  const text = textOf(result.content);
  switch (toolName) {
    case "bash":
      return splitShell(text, result, progress);
    case "read":
      return splitRead(text, result);
    case "grep":
    case "find":
    case "ls": {
      const [listing, limit] = takeEnd(text, LISTING_LIMIT);
      return { text: listing, notices: limit?.[1] ?? "", completeness: limit ? "incomplete" : "complete" };
    }
    default:
      return splitOther(toolName, text, result);
  }
}

/** Parts a text from a notice at its end. */
function takeEnd(text: string, notice: RegExp): [rest: string, match: RegExpExecArray | null] {
  const match = notice.exec(text.slice(-NOTICE_CHARS));
  return [match ? text.slice(0, -match[0].length) : text, match];
}

function splitShell(whole: string, result: PiResult, progress: unknown): Parts {
  const structured = fieldsOf(result.structuredContent);
  const [body, status] = result.isError ? takeEnd(whole, SHELL_STATUS) : [whole, null];
  const exitCode = integerOf(structured.exit_code) ?? integerOf(Number(status?.[2]));
  const notices = status?.[1] ?? "";
  const printed = body === "(no output)" && structured.output === "" ? "" : body;
  if (structured.output === printed) return { text: printed, notices, exitCode, completeness: "complete" };

  const details = fieldsOf(fieldsOf(result.details).truncation ? result.details : fieldsOf(progress).details);
  // A command can print what looks like Pi's notice. A transcript has nothing else to go by.
  const [text, cut] = details.truncation || progress === undefined ? takeEnd(body, SHELL_CUT) : [body, null];
  const isCut = Boolean(cut ?? details.truncation);
  const parts: Parts = {
    text,
    notices: paragraphs(cut ? `[${cut[1]}]` : undefined, notices),
    exitCode,
    completeness: isCut ? "incomplete" : "unknown",
  };
  // Pi gives `structuredContent` unless the command was stopped, and deletes it when an extension patches the text.
  const isPatched = result.structuredContent === undefined && (status === null || exitCode !== undefined);
  const isPisOwn = !isPatched && fieldsOf(details.truncation).content === text;
  const fullOutputPath = stringOf(details.fullOutputPath);
  if (fullOutputPath !== undefined) {
    const isNamed = cut?.[1] === `Full output: ${fullOutputPath}`;
    return { ...parts, fullOutputPath, excerpts: isPisOwn && isNamed ? [text] : [] };
  }
  const kept = (structured.truncated === false && stringOf(structured.output)) || "";
  const isItsEnd = text !== "" && (kept.endsWith(text) || kept.endsWith(`${text}\n`));
  return isPisOwn && isItsEnd ? { ...parts, text: kept, completeness: "complete" } : parts;
}

function splitRead(whole: string, { details, structuredContent }: PiResult): Parts {
  const [page, cut] = takeEnd(whole, READ_CUT);
  if (cut && (fieldsOf(details).truncation || structuredContent === undefined)) {
    const notices = `[Read ${cut[1]}, of which those marked as omitted above are not shown. ${cut[2]}]`;
    return { text: page, notices, completeness: "incomplete" };
  }
  const [text, limit] = takeEnd(whole, READ_LIMIT);
  return { text, notices: limit?.[1] ?? "", completeness: "complete" };
}

function splitOther(toolName: string, whole: string, result: PiResult): Parts {
  const details = fieldsOf(result.details);
  const fullOutputPath = stringOf(details.fullOutputPath);
  const hasHeader = ["exec_command", "write_stdin", "codemode"].includes(toolName);
  const header = hasHeader ? HEADER.exec(whole.slice(0, NOTICE_CHARS)) : null;
  const text = whole.slice(header?.[0].length);
  const parts: Parts = {
    text,
    notices: header?.[1]?.trimEnd() ?? "",
    exitCode: integerOf(Number(EXIT_IN_HEADER.exec(header?.[0] ?? "")?.[1])),
    processId: PROCESS_IN_HEADER.exec(header?.[0] ?? "")?.[1],
    completeness: fieldsOf(details.truncation).truncated === true ? "incomplete" : "unknown",
  };
  if (fullOutputPath === undefined) return parts;
  // An MCP result always has `structuredContent`, until an extension patches its text.
  const isPatched = details.server !== undefined && result.structuredContent === undefined;
  const [kept, notice] = takeEnd(text, LAST_NOTICE);
  const isNamed = notice?.[0].includes(fullOutputPath) === true;
  const body = isNamed ? kept : text;
  return {
    ...parts,
    notices: paragraphs(isNamed ? `[Full output: ${fullOutputPath}]` : undefined, parts.notices),
    completeness: "incomplete",
    fullOutputPath,
    excerpts: isPatched ? [] : (MIDDLE_CUT.exec(body)?.slice(1) ?? [body]),
  };
}
