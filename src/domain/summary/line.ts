import { stripAnsi } from "../text/control-codes.ts";

/** One line of a source. Of a long source only some lines are kept, so numbers may jump. */
export interface Line {
  /** Counted from 1, as `yarp read` counts. */
  readonly number: number;
  /** Its place and size in the source, with its line ending. */
  readonly offset: number;
  readonly bytes: number;
  /** As written, without the newline. */
  readonly raw: string;
  /** As a terminal would leave it: no colours, no overwritten progress. */
  readonly text: string;
  /** Bytes gone from the middle of a line that was too long to hold. */
  readonly droppedBytes: number;
  /** How much of the text is a label that a CI system or task runner put before it. */
  labelLength: number;
  before: Line | undefined;
  after: Line | undefined;
}

/** What is kept of one source. */
export interface Sample {
  readonly lines: readonly Line[];
  readonly totalLines: number;
  readonly totalBytes: number;
}

/** Patterns see only this much of a line, which bounds their cost. */
const EXAMINED_CHARS = 400;

/** The start of what the tool itself printed. */
export function opening({ text, labelLength }: Line): string {
  return text.length > EXAMINED_CHARS || labelLength > 0
    ? text.slice(labelLength, labelLength + EXAMINED_CHARS)
    : text;
}

export function isBlank(line: Line): boolean {
  return opening(line).trim() === "";
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

export function visibleText(raw: string): string {
  const text = stripAnsi(raw);
  if (!text.includes("\r")) return text;
  let end = text.length;
  while (text[end - 1] === "\r") end--;
  return text.slice(text.lastIndexOf("\r", end - 1) + 1, end);
}
