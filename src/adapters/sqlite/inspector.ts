import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Stage, StoredPayload, Subject } from "../../domain/archive/model.ts";
import type {
  ArchiveInspector,
  ArchiveStats,
  InspectedCall,
  InspectedPayload,
  PayloadUse,
} from "../../ports/archive-inspector.ts";
import { StoreFailed } from "../../ports/archive-store.ts";
import { DamagedPayload, digestOf, PAYLOAD_COLUMNS, payloadChunks } from "../payload/decoder.ts";
import { Utf8Check } from "../payload/utf8-check.ts";
import { knownDamage } from "./damage.ts";
import { DATABASE_SUFFIXES } from "./driver.ts";
import { BACKUP_SUFFIX } from "./migration.ts";
import { openForReading } from "./open-for-reading.ts";
import { booleanOf, type Flag } from "./rows.ts";
import { isCompactable } from "./schema.ts";
import { Statements } from "./statements.ts";

const ROWS_PER_READ = 256;
/** A larger body is read on its own, so that a page of rows stays small. */
const MOST_PAGED_BODY_BYTES = 32 * 1024;
const MOST_FAULTS = 20;

const NO_STATS: ArchiveStats = {
  sessions: 0,
  calls: 0,
  incomplete_calls: 0,
  logical_payload_bytes: 0,
  stored_payload_bytes: 0,
  database_bytes: 0,
  oldest_call_ms: null,
  newest_call_ms: null,
};

const STATS = `SELECT * FROM (SELECT count(*) AS sessions FROM sessions),
  (SELECT count(*) AS calls, total(status = 'started') AS incomplete_calls,
    min(started_at_ms) AS oldest_call_ms, max(started_at_ms) AS newest_call_ms FROM tool_calls),
  (SELECT total(uncompressed_byte_length) AS logical_payload_bytes, total(length(body)) AS stored_payload_bytes
    FROM payloads)`;
// One JSON value for each row, as node:sqlite is slow to hand over many columns.
const CALLS = `SELECT id, json_array(archive_ref, requires_streams, status, is_error, executed, finished_at_ms,
    json((SELECT json_group_array(json_array(subject, stage, media_type)) FROM snapshots WHERE tool_call_id = id))) AS json
  FROM tool_calls WHERE id > ? ORDER BY id LIMIT ${ROWS_PER_READ}`;
const PAYLOADS = `SELECT rowid AS id, sha256, compression, uncompressed_byte_length AS rawBytes,
    iif(length(body) <= ${MOST_PAGED_BODY_BYTES}, body, NULL) AS body,
    EXISTS (SELECT 1 FROM snapshots WHERE payload_sha256 = sha256) AS isUsed
  FROM payloads WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_PER_READ}`;
const USES = `SELECT DISTINCT archive_ref AS archiveRef, subject, media_type AS mediaType
  FROM snapshots CROSS JOIN tool_calls ON id = tool_call_id WHERE payload_sha256 = unhex(?) LIMIT ?`;

type CallColumns = [
  string,
  Flag,
  InspectedCall["status"],
  Flag,
  Flag,
  number | null,
  [Subject, Stage, string][],
];
type PayloadColumns = Omit<StoredPayload, "body"> & { id: number; body: Uint8Array | null; isUsed: Flag };

export class SqliteInspector implements ArchiveInspector {
  readonly path: string;
  readonly #leavesNoTrace: boolean;
  #statements: Statements | undefined;

  /** `leavesNoTrace` creates no log files, and is for a short look: a broker that starts meanwhile goes unseen. */
  constructor(path: string, { leavesNoTrace = false } = {}) {
    this.path = path;
    this.#leavesNoTrace = leavesNoTrace;
  }

  exists(): boolean {
    return this.#open({ needsReferences: false }) !== undefined;
  }

  stats(): ArchiveStats {
    const [counted] = this.#open({ needsReferences: false })?.query<ArchiveStats>(STATS) ?? [];
    return counted === undefined ? NO_STATS : { ...NO_STATS, ...counted, database_bytes: this.fileBytes() };
  }

  countFinishedBefore(beforeMs: number): number {
    return this.#sql.number("SELECT count(*) FROM tool_calls WHERE finished_at_ms < ?", beforeMs);
  }

  needsRewrite(): boolean {
    return !isCompactable(this.#sql);
  }

  fileBytes(): number {
    const real = realpathSync(this.path);
    const sizes = DATABASE_SUFFIXES.map((suffix) => statSync(real + suffix, { throwIfNoEntry: false })?.size);
    return sizes.reduce((sum: number, size) => sum + (size ?? 0), 0);
  }

  backups(): string[] {
    const real = realpathSync(this.path);
    return readdirSync(dirname(real))
      .filter((name) => name.startsWith(basename(real) + BACKUP_SUFFIX))
      .map((name) => join(dirname(real), name));
  }

  knownDamage(): string | undefined {
    return knownDamage(realpathSync(this.path))?.finding;
  }

  structuralFaults(): string[] {
    const pages = this.#sql
      .query<{ integrity_check: string }>(`PRAGMA integrity_check(${MOST_FAULTS})`)
      .flatMap((row) => row.integrity_check.split("\n"))
      .filter((line) => line !== "ok" && !line.startsWith("***"));
    if (pages.length > 0) return pages;
    return this.#sql
      .query<{ table: string; rowid: number; parent: string }>(
        `SELECT * FROM pragma_foreign_key_check LIMIT ${MOST_FAULTS}`,
      )
      .map(({ table, rowid, parent }) => `row ${rowid} of ${table} refers to a missing row of ${parent}`);
  }

  *calls(): Generator<InspectedCall> {
    for (const { json } of this.#paged<{ id: number; json: string }>(CALLS)) {
      const [archiveRef, streams, status, isError, executed, finishedAtMs, snapshots] = JSON.parse(
        json,
      ) as CallColumns;
      yield {
        archiveRef,
        requiresStreams: streams === 1,
        status,
        isError: booleanOf(isError),
        executed: booleanOf(executed),
        finishedAtMs,
        snapshots: snapshots.map(([subject, stage, mediaType]) => ({ subject, stage, mediaType })),
      };
    }
  }

  async *payloads(): AsyncGenerator<InspectedPayload> {
    const one = `SELECT ${PAYLOAD_COLUMNS} FROM payloads WHERE sha256 = ?`;
    for (const { sha256, compression, rawBytes, body, isUsed } of this.#paged<PayloadColumns>(PAYLOADS)) {
      const [payload] = body
        ? [{ sha256, compression, rawBytes, body }]
        : this.#sql.query<StoredPayload>(one, sha256);
      // It may have been pruned since its page was read.
      if (payload !== undefined) yield await inspect(payload, isUsed === 1);
    }
  }

  rowCount(): number {
    return this.#sql.number("SELECT (SELECT count(*) FROM tool_calls) + (SELECT count(*) FROM payloads)");
  }

  usesOf(digest: string, limit: number): PayloadUse[] {
    return this.#sql.query<PayloadUse>(USES, digest, limit);
  }

  close(): void {
    this.#statements?.database.close();
    this.#statements = undefined;
  }

  get #sql(): Statements {
    const statements = this.#open({ needsReferences: true });
    if (statements === undefined) throw new StoreFailed("unsafe", `there is no archive at ${this.path}`);
    return statements;
  }

  /** The first use decides whether an archive that is not yet migrated will do. */
  #open(options: { needsReferences: boolean }): Statements | undefined {
    if (this.#statements !== undefined) return this.#statements;
    const database = openForReading(this.path, { ...options, leavesNoTrace: this.#leavesNoTrace });
    return database && (this.#statements = new Statements(database, this.path));
  }

  *#paged<Row extends { id: number }>(sql: string): Generator<Row> {
    for (let cursor: number | undefined = -Infinity; cursor !== undefined;) {
      const rows: Row[] = this.#sql.query<Row>(sql, cursor);
      yield* rows;
      cursor = rows.at(-1)?.id;
    }
  }
}

async function inspect(payload: StoredPayload, isUsed: boolean): Promise<InspectedPayload> {
  const digest = digestOf(payload);
  const text = new Utf8Check();
  try {
    for await (const chunk of payloadChunks(payload)) text.add(chunk);
    return { digest, isUsed, isUtf8: text.isValid() };
  } catch (error) {
    if (!(error instanceof DamagedPayload)) throw error;
    return { digest, isUsed, isUtf8: true, damage: error.message };
  }
}
