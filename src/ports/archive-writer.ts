import type { ArchiveOperation, Receipt } from "../domain/archive/operations.ts";

export type Acknowledgement =
  | ({ readonly ok: true } & Receipt)
  | {
      readonly ok: false;
      /** `rejected` concerns this request alone; the others concern the archive or the broker. */
      readonly cause: "rejected" | "deadline" | "unavailable" | "version-mismatch" | "unknown-outcome";
      readonly error: string;
    };

/** The one way to write: a client of the broker, which it starts, reconnects to and replays on. */
export interface ArchiveWriter {
  /**
   * Resolves after the commit, or with a failure within `deadlineMs` of this call; never rejects.
   * Operations of one call are applied in the order sent, so a caller need not await each.
   */
  send(operation: ArchiveOperation, deadlineMs: number): Promise<Acknowledgement>;
  /** Starts connecting, so that the first `send` waits less. */
  warmUp(): void;
  /** Waits for what was sent, then disconnects. An idle writer never keeps a process alive. */
  close(): Promise<void>;
}
