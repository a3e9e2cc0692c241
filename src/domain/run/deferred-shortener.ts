import type { StreamName } from "../archive/model.ts";
import { messageOf } from "../errors.ts";
import type { Ending, Shortened, Shortener } from "../summary/shortener.ts";

/** A marker would take most of the room that shortening so little could save. */
const ALWAYS_EXACT_BYTES = 512;

/** A shortener, a way to load one, or nothing to leave the output as it is. */
export type ShortenerSource = Shortener | (() => Promise<Shortener | undefined>) | undefined;

/** Loads a shortener only once there is enough output to need one. Its faults cost only the summary. */
export class DeferredShortener {
  fault: string | undefined;
  readonly #load: (() => Promise<Shortener | undefined>) | undefined;
  #early: (readonly [StreamName, Uint8Array])[] | undefined;
  #bytes = 0;
  #loading: Promise<void> | undefined;
  #shortener: Shortener | undefined;

  constructor(source: ShortenerSource) {
    if (typeof source === "function") [this.#load, this.#early] = [source, []];
    else this.#shortener = source;
  }

  write(stream: StreamName, chunk: Uint8Array): void {
    this.#early?.push([stream, Buffer.from(chunk)]);
    this.#guarded((shortener) => shortener.write(stream, chunk));
    this.#bytes += chunk.length;
    if (this.#load && this.#bytes > ALWAYS_EXACT_BYTES) this.#loading ??= this.#catchUp(this.#load());
  }

  async finish(ending: Ending): Promise<Shortened | undefined> {
    await this.#loading;
    return this.#guarded((shortener) => shortener.finish(ending));
  }

  async #catchUp(loaded: Promise<Shortener | undefined>): Promise<void> {
    this.#shortener = await loaded.catch((error: unknown) => this.#fail(error));
    for (const [stream, chunk] of this.#early ?? [])
      this.#guarded((shortener) => shortener.write(stream, chunk));
    this.#early = undefined;
  }

  #guarded<T>(step: (shortener: Shortener) => T): T | undefined {
    try {
      return this.#shortener && step(this.#shortener);
    } catch (error) {
      return this.#fail(error);
    }
  }

  #fail(error: unknown): undefined {
    this.fault = `output is not shortened: ${messageOf(error)}`;
    this.#shortener = undefined;
  }
}
