import type { CallKey, StreamName } from "../domain/archive/model.ts";
import type { Spool } from "../domain/archive/operations.ts";

export interface OpenSpool {
  /** Takes the whole chunk, or throws and counts none of it. */
  append(chunk: Uint8Array): void;
  /** What was appended, from the start. A chunk is valid until the next is asked for. */
  chunks(): Iterable<Uint8Array>;
  describe(): Spool;
  /** Never throws, and may be repeated. */
  remove(): void;
}

/** Keeps a call's spools from being swept while this process lives, even if their wrapper dies. */
export interface SpoolReservation {
  /** What a killed wrapper left. Undefined if it ended well, never began or still runs. */
  abandoned(): Readonly<Record<StreamName, Spool>> | undefined;
  /** Ends the reservation, and removes what was abandoned. */
  release(): void;
}

/** The private files in which `yarp run` holds a command's output. */
export interface Spools {
  /** The spools can be found through a reservation for the same key. */
  create(key: CallKey): Readonly<Record<StreamName, OpenSpool>>;
  /** A private path for another file, which is swept once this process has ended. */
  scratchPath(name: string): string;
  /** Never throws, and neither does the reservation. */
  reserve(key: CallKey): SpoolReservation;
  /** Removes the spools that no living process writes or has reserved. Never throws. */
  sweep(): void;
}
