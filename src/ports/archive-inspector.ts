import type { Stage, Subject } from "../domain/archive/model.ts";
import type { CallRow } from "./archive-store.ts";

/** Named as `yarp archive stats` prints them. Each distinct payload counts once. */
export interface ArchiveStats {
  readonly sessions: number;
  readonly calls: number;
  readonly incomplete_calls: number;
  readonly logical_payload_bytes: number;
  readonly stored_payload_bytes: number;
  readonly database_bytes: number;
  readonly oldest_call_ms: number | null;
  readonly newest_call_ms: number | null;
}

export interface InspectedCall extends Pick<
  CallRow,
  "archiveRef" | "requiresStreams" | "status" | "isError" | "executed" | "finishedAtMs"
> {
  readonly snapshots: readonly {
    readonly subject: Subject;
    readonly stage: Stage;
    readonly mediaType: string;
  }[];
}

export interface PayloadUse {
  readonly archiveRef: string;
  readonly subject: Subject;
  readonly mediaType: string;
}

export interface InspectedPayload {
  readonly digest: string;
  readonly isUsed: boolean;
  readonly isUtf8: boolean;
  /** Why it does not decode to its recorded length and hash. */
  readonly damage?: string;
}

/** Looks at the archive as a whole, without changing it. Lists come in flat memory and short reads. */
export interface ArchiveInspector {
  readonly path: string;
  exists(): boolean;
  stats(): ArchiveStats;
  countFinishedBefore(beforeMs: number): number;
  /** Whether giving space back takes a rewrite of the whole file. */
  needsRewrite(): boolean;
  /** Of the database and its log. */
  fileBytes(): number;
  /** Paths of the copies that migrations have left. */
  backups(): string[];
  /** The damage that has stopped a broker, if the file is still as it was then. Costs no scan. */
  knownDamage(): string | undefined;
  /** What SQLite finds wrong with pages, indexes, constraints and foreign keys. */
  structuralFaults(): string[];
  calls(): Iterable<InspectedCall>;
  payloads(): AsyncIterable<InspectedPayload>;
  /** About how many `calls` and `payloads` will give together. */
  rowCount(): number;
  usesOf(digest: string, limit: number): PayloadUse[];
  close(): void;
}
