import { stripAnsi } from "../text/control-codes.ts";
import { type Excerpt, excerptOf, MAX_LINE_BYTES, plainLine } from "./excerpt.ts";
import { type Block, BlockSplitter, NEWLINE } from "./line-blocks.ts";
import type { Pattern } from "./pattern.ts";

export interface Selection {
  readonly pattern: Pattern;
  /** Selects the lines that do not match. */
  readonly invert: boolean;
  readonly before: number;
  readonly after: number;
  /** So many selected lines are kept. All are counted. */
  readonly maxResults: number;
}

export interface FoundLine {
  readonly number: number;
  /** Its bytes in the source, with the line ending. */
  readonly start: number;
  readonly end: number;
  readonly selected: boolean;
  readonly excerpt: Excerpt;
  /** A byte of the source shortly before the match. */
  readonly nearMatch: number;
}

export interface Findings {
  readonly matches: number;
  /** The first selected lines and their context, in order. */
  readonly lines: readonly FoundLine[];
}

interface Line {
  readonly number: number;
  readonly start: number;
  readonly end: number;
  readonly matches: boolean;
  /** The line or, if it is too long to hold, the window with its first match. */
  readonly view: Block;
}

const NEAR_BYTES = 128;

/** Colours and invalid bytes set a line's characters apart from its bytes, so this bisects. */
function byteNear(bytes: Buffer, character: number): number {
  let [low, high] = [0, bytes.length > MAX_LINE_BYTES / 4 && character > 0 ? bytes.length : 0];
  while (high - low > NEAR_BYTES) {
    const middle = (low + high) >>> 1;
    if (plainLine(bytes.subarray(0, middle)).length < character) low = middle;
    else high = middle;
  }
  return low;
}

/** grep's loop. It looks at single lines only in the few blocks that hold one to keep. */
class LineFinder {
  readonly #selection: Selection;
  readonly #kept: FoundLine[] = [];
  #recent: Line[] = [];
  #matches = 0;
  #linesSeen = 0;
  #contextLeft = 0;
  #longLine: Line | undefined;

  constructor(selection: Selection) {
    this.#selection = selection;
  }

  findings(): Findings {
    return { matches: this.#matches, lines: this.#kept };
  }

  take(block: Block): void {
    const text = stripAnsi(block.bytes.toString());
    const ended = block.bytes.at(-1) === NEWLINE ? text : `${text}\n`;
    const { lines, matching } = this.#selection.pattern.scan(ended, block);
    if (block.cutStart || block.cutEnd) return this.#takeWindow(block, matching.length > 0);
    const { invert, before, maxResults } = this.#selection;
    const selected = invert ? lines - matching.length : matching.length;
    if (this.#contextLeft > 0 || (this.#matches < maxResults && selected > 0))
      return this.#walk(block, 0, lines, matching);
    // Only the last lines can matter, as context for a later block.
    const last = this.#matches < maxResults ? Math.min(lines, before) : 0;
    let from = block.bytes.length;
    for (let line = 0; line < last; line++)
      from = from < 2 ? 0 : block.bytes.lastIndexOf(NEWLINE, from - 2) + 1;
    this.#linesSeen += lines - last;
    this.#matches += selected;
    this.#walk(block, from, last, invert ? Array.from({ length: last }, (_, line) => line) : []);
  }

  #walk({ bytes, offset }: Block, from: number, lines: number, matching: readonly number[]): void {
    const { invert, before } = this.#selection;
    for (let [line, start, next] = [0, from, 0]; start < bytes.length; line++) {
      const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      const number = ++this.#linesSeen;
      const untilMatch = (matching[next] ?? lines) - line;
      if (untilMatch === 0) next++;
      if (invert || untilMatch <= before || this.#contextLeft > 0) {
        const view = {
          bytes: bytes.subarray(start, end),
          offset: offset + start,
          cutStart: false,
          cutEnd: false,
        };
        this.#takeLine({ number, start: view.offset, end: offset + end, matches: untilMatch === 0, view });
      }
      start = end;
    }
  }

  #takeWindow(view: Block, matches: boolean): void {
    const end = view.offset + view.bytes.length;
    const earlier = this.#longLine ?? { number: ++this.#linesSeen, start: view.offset, end, matches, view };
    const line = matches && !earlier.matches ? { ...earlier, end, matches, view } : { ...earlier, end };
    this.#longLine = view.cutEnd ? line : undefined;
    if (!view.cutEnd) this.#takeLine(line);
  }

  #takeLine(line: Line): void {
    const { invert, before, after, maxResults } = this.#selection;
    const selected = line.matches !== invert;
    if (selected && this.#matches++ < maxResults) {
      for (const context of this.#recent) this.#keep(context, false);
      this.#keep(line, true);
      this.#recent = [];
      this.#contextLeft = after;
    } else if (this.#contextLeft > 0) {
      this.#keep(line, false);
      this.#contextLeft--;
    } else if (this.#recent.push(line) > before) this.#recent.shift();
  }

  #keep({ number, start, end, matches, view }: Line, selected: boolean): void {
    const text = plainLine(view.bytes);
    const focus = matches ? this.#selection.pattern.locate(text, view) : 0;
    const nearMatch = view.offset + byteNear(view.bytes, focus);
    this.#kept.push({ number, start, end, selected, excerpt: excerptOf(text, focus, view), nearMatch });
  }
}

/** Reads a text to its end in bounded memory. Lines are matched without colours and line ending. */
export async function findLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  selection: Selection,
): Promise<Findings> {
  const finder = new LineFinder(selection);
  const splitter = new BlockSplitter((block) => finder.take(block));
  for await (const chunk of chunks) splitter.write(chunk);
  splitter.end();
  return finder.findings();
}
