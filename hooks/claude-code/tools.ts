/** What Claude Code's tools do and the shapes of their results. Pure, so that `yarp replay` shares it. */
import type { ContentBlock } from "../../src/domain/archive/stored-result.ts";
import { textOf, type ToolOutput, type ToolUse, withText } from "../../src/domain/capture/tool-call.ts";
import { type Fields, fieldsOf } from "../../src/domain/fields.ts";

const PREVIEW_CHARS = 2000;
/** A little under the 30,000 at which Claude Code cuts `stdout` by default. */
export const MOST_SHOWN_BYTES = 29_000;
/** It saves no more of a longer output. */
export const MOST_SAVED_BYTES = 64 * 1024 * 1024;
/** Claude Code's own remarks in `stderr` are shorter. */
const MOST_REMARK_CHARS = 1000;
const TASK_FILE = /\btasks\/(\w+)\.output\b/;
const EXIT_LINE = /^Exit code (\d+)(?:\n|$)/;
/** While the saved file is named, only a preview of `stdout` is shown. The hints move into the text. */
const REPLACED_FIELDS = [
  "persistedOutputPath",
  "persistedOutputSize",
  "staleReadFileStateHint",
  "ghRateLimitHint",
];
/** Where Claude Code took the middle out of an error. */
export const ERROR_GAP = /\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n/;

const isMcp = (toolName: string): boolean => toolName.startsWith("mcp__");
const textAt = (value: unknown): string => (typeof value === "string" ? value : "");
const isSavedInPart = (fields: Fields): boolean => Number(fields.persistedOutputSize) > MOST_SAVED_BYTES;
const lines = (...parts: unknown[]): string => parts.map(textAt).filter(Boolean).join("\n");
const areBlocks = (value: unknown): value is ContentBlock[] =>
  Array.isArray(value) && value.every((block) => "type" in fieldsOf(block));

/** `Read` is among the exact tools because Claude Code numbers the lines of whatever it is given. */
export function toolUse(toolName: string, input: unknown): ToolUse {
  const { command } = fieldsOf(input);
  if (toolName === "Bash" && typeof command === "string") return { kind: "shell", command };
  if (toolName === "Grep") return { kind: "search" };
  if (toolName === "Glob") return { kind: "list" };
  return { kind: isMcp(toolName) ? "other" : "exact" };
}

/** The background task whose output a call fetches, by its id or from its file. */
export function taskIdIn(input: unknown): string | undefined {
  const { task_id, bash_id, file_path, path, command } = fieldsOf(input);
  return textAt(task_id ?? bash_id) || TASK_FILE.exec(lines(file_path, path, command))?.[1];
}

/** A tool's `tool_response`, which a transcript calls `toolUseResult`. */
export function toolOutput(toolName: string, response: unknown): ToolOutput {
  const fields = fieldsOf(response);
  if (typeof response === "string") return plain(withText([], response));
  if (toolName === "Bash") return shellOutput(fields);
  if (toolName === "Grep" || toolName === "Glob") return searchOutput(fields);
  if (areBlocks(response)) return plain(response);
  if (isMcp(toolName) && areBlocks(fields.content)) {
    const { content, ...extras } = fields;
    return { ...plain(content), extras };
  }
  const { content, ...file } = fieldsOf(fields.file);
  if (typeof content === "string") return { ...plain(withText([], content)), extras: { file } };
  // Claude Code words these for the model itself, so there is no text to keep.
  return { ...plain([]), extras: { response } };
}

/** The text of a failed call, as the model would get it. */
export function failureOutput(toolName: string, error: string): ToolOutput {
  const exit = toolName === "Bash" ? EXIT_LINE.exec(error) : null;
  return {
    content: withText([], error),
    isError: true,
    ...(exit && { exitCode: Number(exit[1]) }),
    text: error.slice(exit?.[0].length),
    notices: exit?.[0].trimEnd() ?? "",
    completeness: ERROR_GAP.test(error) ? "incomplete" : "unknown",
  };
}

/** Whether a response has a place for a shortened text. */
export function isReplaceable(toolName: string, response: unknown): boolean {
  const { stdout, isImage, structuredContent, backgroundTaskId } = fieldsOf(response);
  if (toolName !== "Bash") return true;
  if (isSavedInPart(fieldsOf(response))) return false;
  // A task that went to the background has more to print, and its notice is not ours to count in the cap.
  return typeof stdout === "string" && !isImage && !structuredContent && backgroundTaskId === undefined;
}

/** The response with `text` in the place of its text and notices. Claude Code ignores any other shape. */
export function withShortened(toolName: string, response: unknown, text: string): unknown {
  if (typeof response === "string") return text;
  const fields = fieldsOf(response);
  if (toolName === "Bash") {
    const kept = Object.entries(fields).filter(([name]) => !REPLACED_FIELDS.includes(name));
    return { ...Object.fromEntries(kept), stdout: text, stderr: "" };
  }
  if (toolName === "Grep")
    return { mode: "content", numFiles: fields.numFiles, filenames: [], content: text };
  if (toolName === "Glob") return { ...fields, filenames: [text], truncated: false };
  if (areBlocks(response)) return withText(response, text);
  return areBlocks(fields.content) ? { ...fields, content: withText(fields.content, text) } : text;
}

function plain(content: readonly ContentBlock[]): ToolOutput {
  return { content, isError: false, text: textOf(content), notices: "", completeness: "unknown" };
}

function shellOutput({ stdout, stderr, ...extras }: Fields): ToolOutput {
  // As a rule both streams are in `stdout`, and `stderr` holds remarks. A long one is output, and must be recoverable.
  const isStream = textAt(stderr).length > MOST_REMARK_CHARS;
  const text = lines(stdout, isStream && stderr);
  const path = textAt(extras.persistedOutputPath);
  const notices = lines(
    !isStream && textAt(stderr).trim(),
    extras.staleReadFileStateHint,
    extras.ghRateLimitHint,
  );
  const shown = path ? preview(text, path, Number(extras.persistedOutputSize)) : text;
  const isPartial = path !== "" || extras.interrupted === true || extras.backgroundTaskId !== undefined;
  // A cut output has no file if saving it failed.
  const uncut = Buffer.byteLength(text) < MOST_SHOWN_BYTES ? "complete" : "unknown";
  // Some exit codes, such as grep's 1, count as a success and are not given.
  const isZero = !extras.interrupted && !extras.backgroundTaskId && !extras.returnCodeInterpretation;
  return {
    content: withText([], lines(shown, notices)),
    isError: extras.interrupted === true,
    ...(isZero && { exitCode: 0 }),
    extras,
    processId: textAt(extras.backgroundTaskId) || undefined,
    text,
    notices,
    completeness: isPartial ? "incomplete" : uncut,
    // The cut may have split a character.
    ...(path && {
      fullOutputPath: path,
      excerpts: isSavedInPart(extras) ? [] : [text.replace(/[\ud800-\udfff\ufffd]+$/, "")],
    }),
  };
}

/** All that Claude Code shows of a saved output, and so what savings must be counted against. */
function preview(text: string, path: string, bytes: number): string {
  const [unit, scale] = bytes < 2 ** 20 ? ["KB", 2 ** 10] : ["MB", 2 ** 20];
  const lineEnd = text.lastIndexOf("\n", PREVIEW_CHARS - 1);
  return lines(
    "<persisted-output>",
    `Output too large (${Number((bytes / scale).toFixed(1))}${unit}). Full output saved to: ${path}\n`,
    "Preview (first 2KB):",
    text.slice(0, lineEnd > PREVIEW_CHARS / 2 ? lineEnd : PREVIEW_CHARS),
    "...\n</persisted-output>",
  );
}

function searchOutput({ content, filenames, ...extras }: Fields): ToolOutput {
  const text = textAt(content) || (Array.isArray(filenames) ? filenames.join("\n") : "");
  const { appliedLimit, appliedOffset = 0, truncated, timedOut, numFiles, numMatches, totalMatches } = extras;
  const limits = lines(
    typeof appliedLimit === "number" &&
      `[The search stopped at its limit of ${appliedLimit}. Use offset=${Number(appliedOffset) + appliedLimit} for more.]`,
    truncated === true &&
      `[More files match than the ${Number(numFiles)} listed: at least ${Number(totalMatches ?? numFiles)}. Narrow the pattern or path.]`,
    timedOut === true && "[The search was stopped before its end, so more may match.]",
  );
  const totals =
    extras.mode === "count" &&
    `Found ${Number(numMatches)} total occurrences across ${Number(numFiles)} files.`;
  const notices = lines(totals, limits);
  const completeness = limits ? "incomplete" : "complete";
  return { content: withText([], lines(text, notices)), isError: false, extras, text, notices, completeness };
}
