/** Whole lines of a source; only the last block may end without a newline. */
export interface Block {
  readonly bytes: Buffer;
  /** Bytes gone from the middle of the first line. */
  readonly droppedBytes: number;
}

const NEWLINE = 0x0a;

/** Cuts a stream into blocks at places that depend on its bytes alone, and never on its chunks. */
export class BlockCutter {
  readonly #blockBytes: number;
  readonly #onBlock: (block: Block) => void;
  #buffer = Buffer.alloc(0);
  #length = 0;
  #droppedBytes = 0;

  constructor(blockBytes: number, onBlock: (block: Block) => void) {
    this.#blockBytes = blockBytes;
    this.#onBlock = onBlock;
  }

  write(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length;) {
      if (this.#length === this.#blockBytes) this.#cut();
      const piece = chunk.subarray(at, at + this.#blockBytes - this.#length);
      this.#reserve(this.#length + piece.length);
      this.#buffer.set(piece, this.#length);
      this.#length += piece.length;
      at += piece.length;
    }
  }

  rest(): Block {
    return { bytes: this.#buffer.subarray(0, this.#length), droppedBytes: this.#droppedBytes };
  }

  #reserve(bytes: number): void {
    if (bytes <= this.#buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.min(this.#blockBytes, 2 * bytes));
    this.#buffer.copy(larger, 0, 0, this.#length);
    this.#buffer = larger;
  }

  #cut(): void {
    const full = this.#buffer;
    const end = full.lastIndexOf(NEWLINE) + 1;
    if (end === 0) {
      // One line fills the block: keep its first and last quarter, either more than can be shown.
      const quarter = this.#blockBytes >> 2;
      full.copyWithin(quarter, full.length - quarter);
      this.#droppedBytes += full.length - 2 * quarter;
      this.#length = 2 * quarter;
      return;
    }
    this.#onBlock({ bytes: full.subarray(0, end), droppedBytes: this.#droppedBytes });
    this.#buffer = Buffer.allocUnsafe(this.#blockBytes);
    this.#length = full.copy(this.#buffer, 0, end);
    this.#droppedBytes = 0;
  }
}
