import type { SQLInputValue } from "node:sqlite";
import type { CallKey, StoredPayload } from "../../domain/archive/model.ts";
import { YarpError } from "../../domain/errors.ts";
import type {
  ArchivedCall,
  ArchiveReader,
  CallFilter,
  CallOrder,
  Snapshot,
  Wanted,
} from "../../ports/archive-reader.ts";
import { StoreFailed } from "../../ports/archive-store.ts";
import { decodePayload, PAYLOAD_COLUMNS, payloadChunks } from "../payload/decoder.ts";
import {
  callOf,
  type CallRow,
  type Condition,
  indexedConditions,
  otherConditions,
  selectCalls,
} from "./call-queries.ts";
import { openForReading } from "./open-for-reading.ts";
import { Statements } from "./statements.ts";

const FIRST_PAGE_CALLS = 32;
const MOST_PAGE_CALLS = 256;
/** Up to so many calls are quicker to sort than to pick out of all calls by time. */
const FEW_CALLS = 4096;
const MOST_BYTES_FETCHED_AHEAD = 32 * 1024;

export const inputAndResults: Wanted = ({ snapshots }) => [
  snapshots["input/before"],
  snapshots["result/before"],
  snapshots["result/after"],
];

export function digestsOf(calls: readonly ArchivedCall[], wanted: Wanted): string[] {
  const digests = new Set<string>();
  for (const call of calls) for (const snapshot of wanted(call)) if (snapshot) digests.add(snapshot.digest);
  return [...digests];
}

export class SqliteReader implements ArchiveReader {
  readonly #path: string;
  readonly #ahead = new Map<string, StoredPayload>();
  #statements: Statements | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  callsByRef(prefix: string, limit: number): ArchivedCall[] {
    // No hex digit sorts after `g`.
    const ids = "SELECT id FROM tool_calls WHERE archive_ref >= ? AND archive_ref < ? LIMIT ?";
    return this.#query<CallRow>(selectCalls(ids, "c.archive_ref"), prefix, `${prefix}g`, limit).map(callOf);
  }

  callByKey({ session, sourceCallId }: CallKey): ArchivedCall | undefined {
    const ids = `SELECT id FROM tool_calls WHERE source_call_id = ? AND session_id =
      (SELECT id FROM sessions WHERE agent = ? AND account = ? AND source_session_id = ?)`;
    const key = [sourceCallId, session.agent, session.account, session.sourceSessionId];
    return this.#query<CallRow>(selectCalls(ids, "c.id"), ...key).map(callOf)[0];
  }

  *calls(filter: CallFilter, order: CallOrder, wanted = inputAndResults): Generator<ArchivedCall> {
    for (const page of this.pages(filter, order)) {
      this.fetchAhead(digestsOf(page, wanted));
      yield* page;
    }
  }

  protected *pages(filter: CallFilter, order: CallOrder): Generator<ArchivedCall[]> {
    const { sinceMs = -Infinity, beforeMs = Infinity } = filter;
    const [direction, onward, untilEnd, startMs, endMs] =
      order === "newest-first"
        ? ["DESC", "<", ">=", beforeMs, sinceMs]
        : ["ASC", ">", "<", sinceMs, beforeMs];
    // A plus before a column keeps SQLite from its index: with no statistics, it would choose badly.
    const indexed = indexedConditions(filter);
    const leading = indexed.find((condition) => this.#selectsFew(condition));
    const time = leading === undefined ? "started_at_ms" : "+started_at_ms";
    const conditions = [
      ...indexed.map((condition) =>
        condition === leading ? condition : { ...condition, sql: `+${condition.sql}` },
      ),
      ...otherConditions(filter),
    ];
    const where = conditions.map(({ sql }) => `AND ${sql}`).join(" ");
    const ids = `SELECT id FROM tool_calls WHERE (${time}, id) ${onward} (?, ?) AND ${time} ${untilEnd} ? ${where}
      ORDER BY ${time} ${direction}, id ${direction} LIMIT ?`;
    const sql = selectCalls(ids, `c.started_at_ms ${direction}, c.id ${direction}`);
    const values = conditions.flatMap((condition) => condition.values);
    let cursor = [startMs, -Infinity];
    for (let size = FIRST_PAGE_CALLS; ; size = Math.min(2 * size, MOST_PAGE_CALLS)) {
      const rows = this.#query<CallRow>(sql, ...cursor, endMs, ...values, size);
      const calls = rows.map(callOf);
      yield calls;
      const [lastRow, lastCall] = [rows[size - 1], calls[size - 1]];
      if (lastRow === undefined || lastCall === undefined) return;
      cursor = [lastCall.startedAtMs, lastRow.id];
    }
  }

  byteLength(snapshot: Snapshot): number {
    const ahead = this.#ahead.get(snapshot.digest);
    return (ahead ?? this.#payload<{ rawBytes: number }>("uncompressed_byte_length AS rawBytes", snapshot))
      .rawBytes;
  }

  bytes(snapshot: Snapshot): Uint8Array {
    return decodePayload(this.#stored(snapshot));
  }

  chunks(snapshot: Snapshot): AsyncIterable<Uint8Array> {
    return payloadChunks(this.#stored(snapshot));
  }

  close(): void {
    this.#ahead.clear();
    this.#statements?.database.close();
    this.#statements = undefined;
  }

  #selectsFew({ sql, values }: Condition): boolean {
    return (
      this.#query(`SELECT 1 FROM tool_calls WHERE ${sql} LIMIT 1 OFFSET ${FEW_CALLS}`, ...values).length === 0
    );
  }

  /** One read for the small inputs and results of a page costs half as much as one for each. */
  fetchAhead(digests: readonly string[]): void {
    const rows = this.#query<Omit<StoredPayload, "sha256"> & { digest: string }>(
      `SELECT value AS digest, compression, uncompressed_byte_length AS rawBytes, body FROM json_each(?)
      CROSS JOIN payloads ON sha256 = unhex(value) WHERE length(body) <= ${MOST_BYTES_FETCHED_AHEAD}`,
      JSON.stringify(digests),
    );
    this.#ahead.clear();
    for (const { digest, compression, rawBytes, body } of rows) {
      this.#ahead.set(digest, { sha256: Buffer.from(digest, "hex"), compression, rawBytes, body });
    }
  }

  #stored(snapshot: Snapshot): StoredPayload {
    return this.#ahead.get(snapshot.digest) ?? this.#payload(PAYLOAD_COLUMNS, snapshot);
  }

  #payload<Row>(columns: string, { digest }: Snapshot): Row {
    const [row] = this.#query<Row>(`SELECT ${columns} FROM payloads WHERE sha256 = unhex(?)`, digest);
    if (row === undefined)
      throw new YarpError("data", `archived payload ${digest} is gone; it may have just been pruned`);
    return row;
  }

  /** Each statement runs to its end, and so is a read transaction of its own. */
  #query<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    try {
      if (this.#statements === undefined) {
        const database = openForReading(this.#path);
        this.#statements = database && new Statements(database, this.#path);
      }
      return this.#statements?.query<Row>(sql, ...values) ?? [];
    } catch (cause) {
      throw cause instanceof StoreFailed ? new YarpError("data", cause.message, { cause }) : cause;
    }
  }
}
