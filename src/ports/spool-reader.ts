import type { Spool } from "../domain/archive/operations.ts";

/**
 * Reads files that a request names. A file is opened by the first read and closed by the last, or on
 * leaving early. One that fails a check, or changes while it is read, throws `RequestRejected`.
 */
export interface SpoolReader {
  /** Only a private regular file of this user, not a link, with the given identity and size. */
  readSpool(spool: Spool): AsyncIterable<Uint8Array>;
  /** A host's full-output file: any regular file. */
  readFullOutput(path: string): AsyncIterable<Uint8Array>;
}
