import { type Block, BlockCutter } from "./blocks.ts";
import { type Line, type Sample, visibleText } from "./line.ts";
import { Sifter } from "./sifter.ts";

const BLOCK_BYTES = 64 * 1024;
/** Each end of a source is kept whole up to two blocks, or a line for every so many bytes of a block. */
const BYTES_PER_EDGE_LINE = 32;
const HELD_BLOCKS = 2;
const LOOK_BEHIND = 16;
const NON_ASCII = /[\x80-\xff]/;

/** Reads a source of any size into a bounded sample: both ends, and what stands out between them. */
export class Sampler {
  readonly #cutter: BlockCutter;
  readonly #blockBytes: number;
  readonly #isWanted: ((text: string) => boolean) | undefined;
  /** The latest blocks, unread as long as they may be the end. */
  readonly #held: Block[] = [];
  readonly #lines: Line[] = [];
  #sifter: Sifter | undefined;
  #number = 0;
  #offset = 0;
  #keepThrough = 0;
  totalBytes = 0;

  /** `isWanted` names the lines to keep from the middle, beside those that stand out. */
  constructor(capBytes: number, isWanted?: (text: string) => boolean) {
    this.#blockBytes = Math.max(BLOCK_BYTES, 4 * capBytes);
    this.#isWanted = isWanted;
    this.#cutter = new BlockCutter(this.#blockBytes, (block) => {
      this.#held.push(block);
      for (const old of this.#held.splice(0, this.#held.length - HELD_BLOCKS)) this.#read(old, Infinity);
    });
  }

  write(chunk: Uint8Array): void {
    this.totalBytes += chunk.length;
    this.#cutter.write(chunk);
  }

  finish(): Sample {
    const blocks = [...this.#held, this.#cutter.rest()];
    const tailStarts = startsOfLastLines(blocks, this.#blockBytes / BYTES_PER_EDGE_LINE);
    blocks.forEach((block, index) => this.#read(block, tailStarts[index] ?? 0));
    return { lines: this.#lines, totalLines: this.#number, totalBytes: this.totalBytes };
  }

  #read(block: Block, tailStart: number): void {
    const latin1 = block.bytes.toString("latin1");
    const headLines = this.#blockBytes / BYTES_PER_EDGE_LINE;
    const isHead = this.#offset < HELD_BLOCKS * this.#blockBytes;
    const starts = new Int32Array(LOOK_BEHIND);
    const firstNumber = this.#number + 1;
    let sifter: Sifter | undefined;
    let isAscii: boolean | undefined;
    for (let start = 0, end = 0; start < latin1.length; start = end) {
      end = latin1.indexOf("\n", start) + 1 || latin1.length;
      const number = ++this.#number;
      if ((isHead && number <= headLines) || start >= tailStart) {
        // Slices are much faster than decoding, but hold on to their block, which only the two ends can afford.
        isAscii ??= !NON_ASCII.test(latin1);
        this.#keep(block, number, start, end, isAscii ? latin1 : undefined);
        continue;
      }
      if (sifter === undefined) (sifter = this.#sifter ??= new Sifter()).enter(block.bytes, latin1);
      starts[number % LOOK_BEHIND] = start;
      const window = sifter.windowFor(start, end);
      if (window) {
        const from = Math.max(number - window.before, firstNumber, (this.#lines.at(-1)?.number ?? 0) + 1);
        for (let early = from; early < number; early++) {
          const [first = 0, next = 0] = [starts[early % LOOK_BEHIND], starts[(early + 1) % LOOK_BEHIND]];
          sifter.charge(this.#keep(block, early, first, next));
        }
        this.#keepThrough = Math.max(this.#keepThrough, window.after > 0 ? number + window.after : 0);
      }
      if (sifter.hasRoom && (number <= this.#keepThrough || this.#wants(block, start, end))) {
        sifter.charge(this.#keep(block, number, start, end));
      } else if (window) this.#keep(block, number, start, end);
    }
    this.#offset += block.bytes.length + block.droppedBytes;
  }

  #wants({ bytes }: Block, start: number, end: number): boolean {
    return this.#isWanted?.(bytes.toString("utf8", start, end - 1)) === true;
  }

  #keep(block: Block, number: number, start: number, end: number, ascii?: string): number {
    const textEnd = block.bytes[end - 1] === 0x0a ? end - 1 : end;
    const raw = ascii?.slice(start, textEnd) ?? block.bytes.toString("utf8", start, textEnd);
    const droppedBytes = start === 0 ? block.droppedBytes : 0;
    const last = this.#lines.at(-1);
    const line: Line = {
      number,
      offset: this.#offset + start + block.droppedBytes - droppedBytes,
      bytes: end - start + droppedBytes,
      raw,
      text: visibleText(raw),
      droppedBytes,
      labelLength: 0,
      before: last?.number === number - 1 ? last : undefined,
      after: undefined,
    };
    if (line.before) line.before.after = line;
    this.#lines.push(line);
    return end - start;
  }
}

/** For each block, where the last `count` lines of them all begin. */
function startsOfLastLines(blocks: readonly Block[], count: number): number[] {
  let left = count;
  const starts = blocks.toReversed().map(({ bytes }) => {
    let start = bytes.length;
    for (; left > 0 && start > 0; left--) start = start > 1 ? bytes.lastIndexOf(0x0a, start - 2) + 1 : 0;
    return start;
  });
  return starts.reverse();
}
