import type { DatabaseSync } from "node:sqlite";
import { StoreFailed } from "../../ports/archive-store.ts";
import type { Statements } from "./statements.ts";

const SCHEMA_VERSION = 1;
const INCREMENTAL_VACUUM = 2;

const SESSIONS = `CREATE TABLE sessions (
    id                INTEGER PRIMARY KEY,
    agent             TEXT NOT NULL,
    account           TEXT NOT NULL,
    source_session_id TEXT NOT NULL,
    started_at_ms     INTEGER,
    UNIQUE (agent, account, source_session_id)
);`;

export const TOOL_CALLS = `CREATE TABLE tool_calls (
    id                INTEGER PRIMARY KEY,
    session_id        INTEGER NOT NULL REFERENCES sessions(id),
    source_call_id    TEXT NOT NULL,
    archive_ref       TEXT NOT NULL UNIQUE CHECK (
        length(archive_ref) = 35
        AND substr(archive_ref, 1, 3) = 'yr_'
        AND substr(archive_ref, 4) NOT GLOB '*[^0-9a-f]*'
    ),
    tool_name         TEXT NOT NULL,
    provider          TEXT,
    model             TEXT,
    working_directory TEXT,
    started_at_ms     INTEGER NOT NULL,
    requires_streams  INTEGER NOT NULL CHECK (requires_streams IN (0, 1)),
    finished_at_ms    INTEGER,
    status            TEXT NOT NULL CHECK (status IN ('started', 'finished')),
    is_error          INTEGER CHECK (is_error IN (0, 1)),
    executed          INTEGER CHECK (executed IN (0, 1)),
    UNIQUE (session_id, source_call_id)
);`;

const PAYLOADS = `CREATE TABLE payloads (
    sha256                   BLOB PRIMARY KEY CHECK (length(sha256) = 32),
    compression              TEXT NOT NULL CHECK (compression IN ('none', 'zstd')),
    uncompressed_byte_length INTEGER NOT NULL CHECK (uncompressed_byte_length >= 0),
    body                     BLOB NOT NULL
);`;

export const SNAPSHOTS = `CREATE TABLE snapshots (
    tool_call_id   INTEGER NOT NULL REFERENCES tool_calls(id) ON DELETE CASCADE,
    subject        TEXT NOT NULL CHECK (subject IN ('input', 'result', 'result_text', 'source_output', 'stdout', 'stderr')),
    stage          TEXT NOT NULL CHECK (stage IN ('before', 'after')),
    media_type     TEXT NOT NULL,
    source_completeness TEXT CHECK (source_completeness IN ('complete', 'incomplete', 'unknown')),
    captured_at_ms INTEGER NOT NULL,
    payload_sha256 BLOB NOT NULL REFERENCES payloads(sha256),
    PRIMARY KEY (tool_call_id, subject, stage),
    CHECK (
        (subject = 'result_text' AND stage = 'before' AND source_completeness IS NOT NULL)
        OR (subject <> 'result_text' AND source_completeness IS NULL)
    )
);`;

export const INDEXES = `CREATE INDEX IF NOT EXISTS tool_calls_started_at_idx ON tool_calls(started_at_ms);
CREATE INDEX IF NOT EXISTS tool_calls_tool_name_idx ON tool_calls(tool_name);
CREATE INDEX IF NOT EXISTS snapshots_payload_idx ON snapshots(payload_sha256);`;

export const TABLES = ["sessions", "tool_calls", "payloads", "snapshots"] as const;

export function createSchema(database: DatabaseSync): void {
  database.exec(`BEGIN IMMEDIATE; ${SESSIONS} ${TOOL_CALLS} ${PAYLOADS} ${SNAPSHOTS} ${INDEXES}
    PRAGMA user_version = ${SCHEMA_VERSION}; COMMIT`);
}

export function isCompactable(sql: Statements): boolean {
  return sql.number("PRAGMA auto_vacuum") === INCREMENTAL_VACUUM;
}

/** `no-references` is version 1 as it was before calls had references. */
export type Layout = "empty" | "no-references" | "current";

/** Throws for a database that this YARP must leave alone. */
export function layoutOf(database: DatabaseSync, path: string): Layout {
  // One statement, so that all of it is from before or after the broker creates the schema.
  const { version, objects, tables, referenced } = database
    .prepare(
      `SELECT user_version AS version, (SELECT count(*) FROM sqlite_schema) AS objects,
        (SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN (?, ?, ?, ?)) AS tables,
        (SELECT count(*) FROM pragma_table_info('tool_calls') WHERE name = 'archive_ref') AS referenced
      FROM pragma_user_version`,
    )
    .get(...TABLES) as { version: number; objects: number; tables: number; referenced: number };
  if (version === 0 && objects === 0) return "empty";
  if (version === SCHEMA_VERSION && tables === TABLES.length) return referenced ? "current" : "no-references";
  throw new StoreFailed(
    "unsafe",
    version > SCHEMA_VERSION
      ? `the archive ${path} has schema version ${version}, newer than the ${SCHEMA_VERSION} that this YARP knows; upgrade YARP`
      : `${path} is a database, but not a YARP archive; set archive.path to another file`,
  );
}
