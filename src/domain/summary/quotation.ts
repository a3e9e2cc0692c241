import { headWithin, tailWithin } from "../text/clip.ts";
import { printable } from "../text/control-codes.ts";
import { gutterOf } from "./formats/gutter.ts";
import { withoutStepPrefix } from "./formats/labels.ts";
import type { Line } from "./line.ts";
import { DEFAULT_WIDTH, LEAST_WIDTH, type Pick } from "./pick.ts";

/** A line as it is shown. */
export interface Quotation {
  readonly text: string;
  /** With its newline. */
  readonly bytes: number;
  readonly listed: boolean;
  readonly isCut: boolean;
}

export interface View {
  /** What to add to a line's number to get its number in the file, where that is known. */
  readonly fileOffset: number;
}

const CUT_MARKER_BYTES = 34;
const COLUMN_MARK = /^(?:[+-]|[A-Z] )/;

/** From this width on, a cut line has room to show trouble in its middle, as one line of JSON may hold. */
const [ROOMY_WIDTH, EXCERPT_CHARS] = [1500, 160];
const TROUBLE = /\b(?:[Ee]rror|ERROR|FAIL|[Ff]ail(?:ed|ure)|Exception)/;

export function quote(line: Line, pick: Pick, view: View | undefined, repeats: string): Quotation {
  const width = Math.max(LEAST_WIDTH, Math.floor(pick.width ?? DEFAULT_WIDTH));
  const listed = pick.listed === true;
  const [body, isCut] = listed ? entry(line, width, view) : passage(line, width, view);
  const text = body + repeats + (pick.keepsEnding && line.raw.endsWith("\r") ? "\r" : "");
  return { text, bytes: Buffer.byteLength(text) + 1, listed, isCut };
}

function passage(line: Line, width: number, view: View | undefined): [string, boolean] {
  const text = view ? line.raw : withoutStepPrefix(line);
  const spell = view ? String : printable;
  // Progress that overwrote a huge line has overwritten the place where bytes were dropped too.
  const dropped = line.droppedBytes > 0 && text.length * 8 > line.raw.length ? line.droppedBytes : 0;
  const whole = dropped === 0 && text.length <= width + CUT_MARKER_BYTES ? spell(text) : undefined;
  if (whole !== undefined && Buffer.byteLength(whole) <= width + CUT_MARKER_BYTES) return [whole, false];
  // Spelling out control codes makes a text longer, so it is measured as it is shown.
  for (
    let room = Math.min(width, dropped > 0 ? text.length >> 2 : Buffer.byteLength(text) - 1);
    ;
    room >>= 1
  ) {
    const shown = cut(text, room, dropped, view !== undefined || dropped > 0)
      .map(spell)
      .join("");
    if (Buffer.byteLength(shown) <= width + 2 * CUT_MARKER_BYTES) return [shown, true];
  }
}

/** The pieces of a line cut to `room` bytes, with markers between them. */
function cut(text: string, room: number, droppedBytes: number, endsOnly: boolean): string[] {
  const marker = (omitted: string): string =>
    `[yarp: omitted ${Buffer.byteLength(omitted) + droppedBytes} bytes]`;
  const isRoomy = room >= ROOMY_WIDTH && !endsOnly;
  const ends = isRoomy ? room - EXCERPT_CHARS : room;
  const head = headWithin(text, Math.max(Math.floor(ends * 0.7), Math.min(room, LEAST_WIDTH)));
  const tail = tailWithin(
    text.slice(Math.max(head.length, text.length - room - 1)),
    ends - Buffer.byteLength(head),
  );
  const middle = text.slice(head.length, text.length - tail.length);
  const at = isRoomy ? middle.search(TROUBLE) : -1;
  if (at < 0) return [head, marker(middle), tail];
  const start = at - tailWithin(middle.slice(0, at), EXCERPT_CHARS >> 2).length;
  const excerpt = headWithin(middle.slice(start), EXCERPT_CHARS);
  return [head, marker(middle.slice(0, start)), excerpt, marker(middle.slice(start + excerpt.length)), tail];
}

function entry(line: Line, width: number, view: View | undefined): [string, boolean] {
  const gutter = gutterOf(line.text);
  const isOwnNumber = gutter?.number === line.number;
  const text = unindented(isOwnNumber ? line.text.slice(gutter.length) : withoutStepPrefix(line));
  const inFile = view?.fileOffset && !gutter ? ` (file ${line.number + view.fileOffset})` : "";
  const head = text.length * 3 <= width ? text : headWithin(text, width);
  const isCut = head.length < text.length;
  return [`L${line.number}${inFile}: ${printable(head)}${isCut ? "…" : ""}`, isCut];
}

/** One space stays where the first column has a meaning: ` M` is not staged, and ` -x` in a diff is not removed. */
function unindented(text: string): string {
  const rest = text.trimStart();
  return rest.length < text.length && COLUMN_MARK.test(rest) ? ` ${rest}` : rest;
}
