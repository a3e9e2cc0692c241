import { randomBytes } from "node:crypto";
import type { CallKey, SessionIdentity } from "../../domain/archive/model.ts";
import type { CallMetadata } from "../../domain/archive/operations.ts";
import type {
  ArchiveRows,
  CallAge,
  CallOutcome,
  CallRow,
  NewSnapshot,
  SnapshotRow,
} from "../../ports/archive-store.ts";
import type { Statements } from "./statements.ts";

export type Flag = 0 | 1 | null;
type CallColumns = Omit<CallRow, "requiresStreams" | "isError" | "executed"> &
  Record<"requiresStreams" | "isError" | "executed", Flag>;
type SnapshotColumns = Omit<SnapshotRow, "payload"> & SnapshotRow["payload"];

const OF_SESSION = "agent = ? AND account = ? AND source_session_id = ?";
const FIND_SESSION = `SELECT id, started_at_ms AS startedAtMs FROM sessions WHERE ${OF_SESSION}`;
const FIND_CALL = `SELECT id, archive_ref AS archiveRef, tool_name AS toolName, provider, model,
    working_directory AS workingDirectory, started_at_ms AS startedAtMs, requires_streams AS requiresStreams,
    finished_at_ms AS finishedAtMs, status, is_error AS isError, executed
  FROM tool_calls WHERE session_id = (SELECT id FROM sessions WHERE ${OF_SESSION}) AND source_call_id = ?`;
const ADD_CALL = `INSERT INTO tool_calls (session_id, source_call_id, tool_name, provider, model,
    working_directory, started_at_ms, requires_streams, archive_ref, status)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'started')
  ON CONFLICT (session_id, source_call_id) DO NOTHING`;
// Some versions of node:sqlite bind an empty buffer as NULL.
const ADD_PAYLOAD = "INSERT INTO payloads VALUES (?, ?, ?, coalesce(?, x'')) ON CONFLICT DO NOTHING";
const ADD_SNAPSHOT = `INSERT INTO snapshots (tool_call_id, subject, stage, media_type, source_completeness,
    captured_at_ms, payload_sha256) VALUES (?, ?, ?, ?, ?, ?, ?)`;

const REFERENCE_DIGITS = 32;
let unusedDigits = "";

/** One draw serves 256 references, as each costs as much as adding the row. */
export function newReference(): string {
  unusedDigits ||= randomBytes(128 * REFERENCE_DIGITS).toString("hex");
  const digits = unusedDigits.slice(0, REFERENCE_DIGITS);
  unusedDigits = unusedDigits.slice(REFERENCE_DIGITS);
  return `yr_${digits}`;
}

const flagOf = (value: boolean | null): number | null => (value === null ? null : Number(value));
export const booleanOf = (flag: Flag): boolean | null => (flag === null ? null : flag === 1);

export class SqliteRows implements ArchiveRows {
  protected readonly sql: Statements;

  constructor(statements: Statements) {
    this.sql = statements;
  }

  saveSession({ agent, account, sourceSessionId, startedAtMs = null }: SessionIdentity): number {
    const key = [agent, account, sourceSessionId];
    const [found] = this.sql.query<{ id: number; startedAtMs: number | null }>(FIND_SESSION, ...key);
    if (found === undefined) {
      return Number(
        this.sql.run("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?)", ...key, startedAtMs).lastInsertRowid,
      );
    }
    if (found.startedAtMs === null && startedAtMs !== null) {
      this.sql.run("UPDATE sessions SET started_at_ms = ? WHERE id = ?", startedAtMs, found.id);
    }
    return found.id;
  }

  addCall(sessionId: number, call: CallMetadata): Pick<CallRow, "id" | "archiveRef"> | undefined {
    const archiveRef = newReference();
    const { changes, lastInsertRowid } = this.sql.run(
      ADD_CALL,
      sessionId,
      call.sourceCallId,
      call.toolName,
      call.provider ?? null,
      call.model ?? null,
      call.workingDirectory ?? null,
      call.startedAtMs,
      flagOf(call.requiresStreams),
      archiveRef,
    );
    return changes === 0 ? undefined : { id: Number(lastInsertRowid), archiveRef };
  }

  findCall({ session, sourceCallId }: CallKey): CallRow | undefined {
    const [call] = this.sql.query<CallColumns>(
      FIND_CALL,
      session.agent,
      session.account,
      session.sourceSessionId,
      sourceCallId,
    );
    return (
      call && {
        ...call,
        requiresStreams: call.requiresStreams === 1,
        isError: booleanOf(call.isError),
        executed: booleanOf(call.executed),
      }
    );
  }

  findCallId(archiveRef: string): number | undefined {
    return this.sql.query<{ id: number }>("SELECT id FROM tool_calls WHERE archive_ref = ?", archiveRef)[0]
      ?.id;
  }

  setOutcome(callId: number, { status, isError, executed, finishedAtMs }: CallOutcome): void {
    const sql =
      "UPDATE tool_calls SET status = ?, is_error = ?, executed = ?, finished_at_ms = ? WHERE id = ?";
    this.sql.run(sql, status, flagOf(isError), flagOf(executed), finishedAtMs, callId);
  }

  waiveStreams(callId: number): void {
    this.sql.run("UPDATE tool_calls SET requires_streams = 0 WHERE id = ?", callId);
  }

  snapshotsOf(callId: number): SnapshotRow[] {
    return this.sql
      .query<SnapshotColumns>(
        `SELECT subject, stage, source_completeness AS completeness, payload_sha256 AS sha256
      FROM snapshots WHERE tool_call_id = ?`,
        callId,
      )
      .map(({ subject, stage, completeness, sha256 }) => ({
        subject,
        stage,
        completeness,
        payload: { sha256 },
      }));
  }

  addSnapshots(callId: number, snapshots: readonly NewSnapshot[]): void {
    snapshots.forEach(({ subject, stage, mediaType, completeness, capturedAtMs, payload }, at) => {
      const { sha256, compression, rawBytes, body } = payload;
      if (payload !== snapshots[at - 1]?.payload)
        this.sql.run(ADD_PAYLOAD, sha256, compression, rawBytes, body);
      this.sql.run(ADD_SNAPSHOT, callId, subject, stage, mediaType, completeness, capturedAtMs, sha256);
    });
  }

  deleteSnapshot(callId: number, { subject, stage, payload }: SnapshotRow): void {
    this.sql.run(
      "DELETE FROM snapshots WHERE tool_call_id = ? AND subject = ? AND stage = ?",
      callId,
      subject,
      stage,
    );
    this.#deleteIfOrphan(payload.sha256);
  }

  callsAfter(callId: number, limit: number): CallAge[] {
    return this.sql.query<CallAge>(
      `SELECT id, started_at_ms AS startedAtMs, finished_at_ms AS finishedAtMs
      FROM tool_calls WHERE id > ? ORDER BY id LIMIT ?`,
      callId,
      limit,
    );
  }

  deleteCall(callId: number): number {
    const payloads = this.sql.query<SnapshotRow["payload"]>(
      "SELECT DISTINCT payload_sha256 AS sha256 FROM snapshots WHERE tool_call_id = ?",
      callId,
    );
    this.sql.run("DELETE FROM tool_calls WHERE id = ?", callId);
    return payloads.reduce((bytes, { sha256 }) => bytes + this.#deleteIfOrphan(sha256), 0);
  }

  #deleteIfOrphan(sha256: Uint8Array): number {
    const [orphan] = this.sql.query<{ id: number; bytes: number }>(
      `SELECT rowid AS id, length(body) AS bytes FROM payloads
      WHERE sha256 = ? AND NOT EXISTS (SELECT 1 FROM snapshots WHERE payload_sha256 = sha256)`,
      sha256,
    );
    if (orphan !== undefined) this.sql.run("DELETE FROM payloads WHERE rowid = ?", orphan.id);
    return orphan?.bytes ?? 0;
  }
}
