import type { Completeness, SourceName } from "../archive/model.ts";
import type { ShorteningKind } from "../archive/stored-result.ts";
import type { Outcome } from "./treatment.ts";

/** What is known only once the output has ended. */
export interface Ending {
  readonly ref: string;
  readonly outcome: Outcome;
  readonly completeness: Completeness;
  /** The size of what the model gets if nothing is shortened, which the host may have cut already. */
  readonly hostBytes: number;
  /** The host's own closing lines (exit code, timeout, paging): kept last, and counted in the cap. */
  readonly notices: string;
  /** Bytes of the cap that the caller spends itself, such as on separators between blocks. */
  readonly reservedBytes?: number;
}

export interface Shortened {
  readonly kind: ShorteningKind;
  /** What to show in place of each source; a source not named stays as it is. All together fit the cap. */
  readonly texts: Readonly<Partial<Record<SourceName, string>>>;
}

/** Reads one result, as one source or as both streams, in bounded memory. */
export interface Shortener {
  /** The result does not depend on where chunks end. The chunk is not kept. */
  write(source: SourceName, chunk: Uint8Array): void;
  /** Undefined when the result should stay as it is. */
  finish(ending: Ending): Shortened | undefined;
}
