import type { StoredPayload } from "../domain/archive/model.ts";

export interface EncodedPayload extends StoredPayload {
  readonly isUtf8: boolean;
}

/** Hashes and compresses. What is past a payload limit gives `undefined`. */
export interface PayloadEncoder {
  /** Short text is encoded at once; long text off the event loop. A lone surrogate becomes U+FFFD. */
  encodeText(text: string): EncodedPayload | Promise<EncodedPayload | undefined>;
  encodeFile(chunks: AsyncIterable<Uint8Array>): Promise<EncodedPayload | undefined>;
}

/** Thrown by a source that knows its size, to spare reading it. */
export class PayloadTooLarge extends Error {}
