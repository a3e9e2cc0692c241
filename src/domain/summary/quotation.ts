import { headWithin, tailWithin } from "../recovery/clip.ts";
import { printable } from "../text/control-codes.ts";
import { gutterOf } from "./formats/gutter.ts";
import { withoutStepPrefix } from "./formats/ci-log.ts";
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

export function quote(line: Line, pick: Pick, view: View | undefined, repeats: string): Quotation {
  const width = Math.max(LEAST_WIDTH, Math.floor(pick.width ?? DEFAULT_WIDTH));
  const listed = pick.listed === true;
  const [body, isCut] = listed ? entry(line, width, view) : passage(line, width, pick, view);
  const text = body + repeats;
  return { text, bytes: Buffer.byteLength(text) + 1, listed, isCut };
}

function passage(line: Line, width: number, pick: Pick, view: View | undefined): [string, boolean] {
  const ending = pick.keepsEnding && line.raw.endsWith("\r") ? "\r" : "";
  const text = view ? line.raw : withoutStepPrefix(line);
  const spell = view ? String : printable;
  // Carriage returns in a huge line may have overwritten the place where it was spliced.
  const dropped = text.length > width ? line.droppedBytes : 0;
  const bytes = Buffer.byteLength(text) + dropped;
  if (bytes <= width + CUT_MARKER_BYTES) return [spell(text) + ending, false];
  // Spelling out control codes makes a text longer, so both ends are measured as they are shown.
  let [head, tail] = [headWithin(text, Math.max(LEAST_WIDTH, width * 0.7)), ""];
  tail = tailWithin(text.slice(-width), Math.floor(width * 0.3));
  while (Buffer.byteLength(spell(head + tail)) > width + LEAST_WIDTH) {
    head = headWithin(head, Buffer.byteLength(head) >> 1);
    tail = tailWithin(tail, Buffer.byteLength(tail) >> 1);
  }
  const omitted = bytes - Buffer.byteLength(head + tail);
  return [`${spell(head)}[yarp: omitted ${omitted} bytes]${spell(tail)}${ending}`, true];
}

function entry(line: Line, width: number, view: View | undefined): [string, boolean] {
  const gutter = gutterOf(line.text);
  const isOwnNumber = gutter?.number === line.number;
  const text = (isOwnNumber ? line.text.slice(gutter.length) : withoutStepPrefix(line)).trim();
  const inFile = view?.fileOffset && !gutter ? ` (file ${line.number + view.fileOffset})` : "";
  const head = text.length * 3 <= width ? text : headWithin(text, width);
  const isCut = head.length < text.length;
  return [`L${line.number}${inFile}: ${printable(head)}${isCut ? "…" : ""}`, isCut];
}
