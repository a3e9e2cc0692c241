import { isUtf8 } from "node:buffer";

const LONGEST_CHARACTER = 4;

/** `isUtf8` for bytes that come in pieces. A streaming `TextDecoder` is many times slower. */
export class Utf8Check {
  #valid = true;
  #lastCharacter: Uint8Array = new Uint8Array();

  add(chunk: Uint8Array): void {
    if (!this.#valid) return;
    const bytes = this.#lastCharacter.length === 0 ? chunk : Buffer.concat([this.#lastCharacter, chunk]);
    const tail = bytes.subarray(-LONGEST_CHARACTER);
    const start = tail.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
    const open = (tail[start] ?? 0) < 0x80 ? 0 : tail.length - start;
    this.#valid = isUtf8(bytes.subarray(0, bytes.length - open));
    this.#lastCharacter = bytes.subarray(bytes.length - open);
  }

  isValid(): boolean {
    return this.#valid && isUtf8(this.#lastCharacter);
  }
}
