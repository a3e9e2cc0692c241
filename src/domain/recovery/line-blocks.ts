export const NEWLINE = 0x0a;

/** Which ends of a text lie in the middle of a line. */
export interface Edges {
  readonly cutStart: boolean;
  readonly cutEnd: boolean;
}

/** Whole lines or, where it has a cut edge, one window on a line that is too long to hold. */
export interface Block extends Edges {
  readonly bytes: Buffer;
  /** Of its first byte in the source. */
  readonly offset: number;
}

// Text of this size decodes into V8's young generation, where it costs least.
const BLOCK_BYTES = 48 * 1024;
export const WINDOW_BYTES = 4 * 1024 ** 2;
/** Windows overlap by this much: a longer match may be missed where it crosses from one into the next. */
const OVERLAP_BYTES = 64 * 1024;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Regroups chunks that end anywhere into blocks of bounded size. */
export class BlockSplitter {
  readonly #emit: (block: Block) => void;
  #unfinished: Buffer[] = [];
  #unfinishedBytes = 0;
  #cutStart = false;
  #offset = 0;

  constructor(emit: (block: Block) => void) {
    this.#emit = emit;
  }

  write(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) {
      this.#split(asBuffer(chunk.subarray(at, at + BLOCK_BYTES)));
    }
  }

  end(): void {
    if (this.#unfinishedBytes > 0) this.#flush(false);
  }

  #split(piece: Buffer): void {
    const linesEnd = piece.lastIndexOf(NEWLINE) + 1;
    const firstEnd = this.#unfinishedBytes > 0 ? piece.indexOf(NEWLINE) + 1 : 0;
    for (const lines of [piece.subarray(0, firstEnd), piece.subarray(firstEnd, linesEnd)]) {
      if (lines.length === 0) continue;
      this.#hold(lines);
      this.#flush(false);
    }
    if (this.#unfinishedBytes >= WINDOW_BYTES) this.#flush(true);
    if (linesEnd < piece.length) this.#hold(piece.subarray(linesEnd));
  }

  #hold(bytes: Buffer): void {
    this.#unfinished.push(bytes);
    this.#unfinishedBytes += bytes.length;
  }

  #flush(cutEnd: boolean): void {
    const [only, second] = this.#unfinished;
    const bytes = only !== undefined && second === undefined ? only : Buffer.concat(this.#unfinished);
    this.#emit({ bytes, offset: this.#offset, cutStart: this.#cutStart, cutEnd });
    this.#unfinished = [];
    this.#unfinishedBytes = 0;
    if (cutEnd) this.#hold(bytes.subarray(-OVERLAP_BYTES));
    this.#offset += bytes.length - this.#unfinishedBytes;
    this.#cutStart = cutEnd;
  }
}
