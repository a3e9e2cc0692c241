/** Reads inputs and results as we store them, and makes the best of what other writers store. */
import type { ArchiveReader, Snapshot } from "../../ports/archive-reader.ts";
import type { ShorteningKind } from "../archive/stored-result.ts";
import { YarpError } from "../errors.ts";
import { fieldsOf } from "../fields.ts";
import { asBuffer } from "../recovery/line-blocks.ts";
import { quoteWords } from "../shell/quote.ts";

export interface ResultView {
  readonly text: string;
  readonly exitCode: number | null;
  readonly nested: boolean;
  readonly shortening: ShorteningKind | undefined;
}

const SHORTENING_KINDS: readonly ShorteningKind[] = ["summary", "cap", "file-view"];
const SUBJECT_FIELDS = ["pattern", "query", "url", "path", "file_path", "filePath"];

const isText = (value: unknown): value is string => typeof value === "string";

export function jsonAt(reader: ArchiveReader, snapshot: Snapshot | undefined): unknown {
  if (snapshot === undefined) return null;
  const text = asBuffer(reader.bytes(snapshot)).toString();
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new YarpError("data", "a stored input or result is not JSON", { cause });
  }
}

function resultText(result: unknown): string {
  if (isText(result)) return result;
  if (result === null) return "";
  const { content = result, output, text, stdout, stderr } = fieldsOf(result);
  if (Array.isArray(content) && content.every((block) => isText(fieldsOf(block).type))) {
    return content
      .map((block) => fieldsOf(block).text)
      .filter(isText)
      .join("\n");
  }
  const streams = isText(stdout) ? stdout + (isText(stderr) ? stderr : "") : undefined;
  return [content, output, text, streams].find(isText) ?? JSON.stringify(result);
}

export function viewOfResult(result: unknown): ResultView {
  const fields = fieldsOf(result);
  const exitCode = [fields, fields.structuredContent, fields.details, fields.metadata]
    .map(fieldsOf)
    .map((holder) => holder.exitCode ?? holder.exit_code)
    .find(Number.isSafeInteger);
  return {
    text: resultText(result),
    exitCode: exitCode === undefined ? null : Number(exitCode),
    nested: fields.nested === true,
    shortening: SHORTENING_KINDS.find((kind) => kind === fields.shortening),
  };
}

/** The shell command in a tool's input, if it has one. */
export function commandOf(input: unknown): string | null {
  const { command, cmd } = fieldsOf(input);
  if (Array.isArray(command) && command.length > 0 && command.every(isText)) return quoteWords(command);
  return [command, cmd].find(isText) ?? null;
}

/** All in an input that may run a command: also a script's code, and text typed into a running shell. */
export function programOf(input: unknown): string {
  const { code, script, chars } = fieldsOf(input);
  return [input, commandOf(input), code, script, chars].filter(isText).join("\n");
}

/** What a call without a command was about: its pattern and path, say. */
export function subjectOf(input: unknown): string {
  const fields = fieldsOf(input);
  const named = SUBJECT_FIELDS.map((name) => fields[name]).filter(isText);
  return named.length > 0 ? named.join(" ") : JSON.stringify(input);
}
