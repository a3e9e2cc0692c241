import type { OpenSpool } from "../../ports/spools.ts";
import { OutputClosed, type Terminal } from "../../ports/terminal.ts";
import { MAX_PAYLOAD_BYTES, type StreamName } from "../archive/model.ts";
import { messageOf } from "../errors.ts";

/** No host shows a model more, so neither a stored result nor the savings counted from it are larger. */
export const BEGINNING_BYTES = 50 * 1024;
export const STREAMS = ["stdout", "stderr"] as const;
export type StreamTexts = Readonly<Partial<Record<StreamName, string>>>;

/** Keeps a command's output in spools until it is delivered. After that, output passes straight through. */
export class HeldOutput {
  /** Why the output had to be delivered early, unarchived. */
  fault: string | undefined;
  /** Our own stream failed, for another reason than that its reader left. */
  writeFailure: unknown;
  readonly bytes = { stdout: 0, stderr: 0 };
  readonly beginnings: Record<StreamName, Buffer> = { stdout: Buffer.of(), stderr: Buffer.of() };
  readonly spools: Readonly<Record<StreamName, OpenSpool>>;
  readonly #terminal: Terminal;
  readonly #closed = new Set<StreamName>();
  #delivered = false;

  constructor(spools: Readonly<Record<StreamName, OpenSpool>>, terminal: Terminal) {
    this.spools = spools;
    this.#terminal = terminal;
  }

  /** False once nobody reads the stream. */
  take(stream: StreamName, chunk: Uint8Array): boolean {
    const room = BEGINNING_BYTES - this.beginnings[stream].length;
    if (room > 0) this.beginnings[stream] = Buffer.concat([this.beginnings[stream], chunk.subarray(0, room)]);
    if (!this.#delivered) this.#hold(stream, chunk);
    if (this.#delivered) this.#print(stream, [chunk]);
    return !this.#closed.has(stream);
  }

  giveUp(fault: string): void {
    this.fault ??= fault;
    this.deliver({});
  }

  /** Prints each stream as its text here, or else exactly, and removes the spools. */
  deliver(texts: StreamTexts): void {
    if (this.#delivered) return;
    this.#delivered = true;
    for (const stream of STREAMS) {
      const text = texts[stream];
      this.#print(stream, text === undefined ? this.spools[stream].chunks() : [text]);
    }
    for (const stream of STREAMS) this.spools[stream].remove();
  }

  #hold(stream: StreamName, chunk: Uint8Array): void {
    if (this.bytes[stream] + chunk.length > MAX_PAYLOAD_BYTES) {
      this.giveUp(`${stream} passed the limit of 1 GiB`);
      return;
    }
    try {
      this.spools[stream].append(chunk);
      this.bytes[stream] += chunk.length;
    } catch (error) {
      this.giveUp(`cannot spool ${stream}: ${messageOf(error)}`);
    }
  }

  #print(stream: StreamName, chunks: Iterable<string | Uint8Array>): void {
    if (this.#closed.has(stream)) return;
    try {
      for (const chunk of chunks) this.#terminal[stream].write(chunk);
    } catch (error) {
      this.#closed.add(stream);
      if (!(error instanceof OutputClosed)) this.writeFailure ??= error;
    }
  }
}
