import { printable, stripAnsi } from "../text/control-codes.ts";
import { headWithin, tailWithin } from "../text/clip.ts";
import type { Edges } from "./line-blocks.ts";

export const MAX_LINE_BYTES = 4096;
const ELLIPSIS = "...";

/** As much of a line as can ever be shown, split at the place that must stay in view. */
export interface Excerpt extends Edges {
  readonly lead: string;
  readonly rest: string;
}

export function withoutLineEnding(line: string): string {
  const end = line.length - (line.endsWith("\n") ? 1 : 0);
  return line.slice(0, line[end - 1] === "\r" ? end - 1 : end);
}

/** Lines without colours, in which any other control code is spelled out. */
export function printableText(text: string): string {
  return stripAnsi(text).split(/\r?\n/).map(printable).join("\n");
}

/** A line as it is matched. */
export function plainLine(bytes: Buffer): string {
  return withoutLineEnding(stripAnsi(bytes.toString()));
}

export function excerptOf(line: string, focus: number, edges: Edges): Excerpt {
  const [start, end] = [Math.max(0, focus - MAX_LINE_BYTES), focus + MAX_LINE_BYTES];
  // A slice would keep the whole line alive.
  const copy = (text: string): string => Buffer.from(printable(text)).toString();
  return {
    lead: copy(line.slice(start, focus)),
    rest: copy(line.slice(focus, end)),
    cutStart: edges.cutStart || start > 0,
    cutEnd: edges.cutEnd || end < line.length,
  };
}

export function excerptBytes({ lead, rest }: Excerpt): number {
  return Buffer.byteLength(lead) + Buffer.byteLength(rest);
}

/** At most `width` bytes of the line, from its beginning if that leaves room for the match. */
export function showExcerpt({ lead, rest, cutStart, cutEnd }: Excerpt, width: number): string {
  const fromBeginning = !cutStart && Buffer.byteLength(lead) <= (width * 3) / 4;
  const before = fromBeginning
    ? lead
    : tailWithin(lead, Math.max(Math.floor(width / 4), width - Buffer.byteLength(rest)));
  const after = headWithin(rest, width - Buffer.byteLength(before));
  return `${cutStart || before !== lead ? ELLIPSIS : ""}${before}${after}${cutEnd || after !== rest ? ELLIPSIS : ""}`;
}
