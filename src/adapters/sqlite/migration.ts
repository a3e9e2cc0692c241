import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { StoreFailed } from "../../ports/archive-store.ts";
import { requireRoom } from "./disk-room.ts";
import { ArchiveDamaged, connect, pragma } from "./driver.ts";
import { PRIVATE_FILE } from "./privacy.ts";
import { newReference } from "./rows.ts";
import { INDEXES, SNAPSHOTS, TABLES, TOOL_CALLS } from "./schema.ts";

export const BACKUP_SUFFIX = ".pre-indexed-output-v1.backup";

const CALL_COLUMNS = `id, session_id, source_call_id, tool_name, provider, model, working_directory,
  started_at_ms, requires_streams, finished_at_ms, status, is_error, executed`;
const SNAPSHOT_COLUMNS = "tool_call_id, subject, stage, media_type, captured_at_ms, payload_sha256";

/** Copies a sound archive. The copy gets its name only once it is checked and on disk. */
export function backUp(database: DatabaseSync, path: string): void {
  const fault = faultIn(database);
  if (fault !== undefined) throw new ArchiveDamaged(path, fault);
  const draft = `${path}${BACKUP_SUFFIX}.draft`;
  const removeDraft = (): void =>
    ["", "-journal"].forEach((suffix) => rmSync(draft + suffix, { force: true }));
  removeDraft();
  requireRoom(path, 2 * statSync(path).size, "backing up and migrating the archive");
  try {
    writeFileSync(draft, "", { mode: PRIVATE_FILE });
    database.prepare("VACUUM INTO ?").run(draft);
    verifyCopy(draft, database);
    syncToDisk(draft);
    renameSync(draft, unusedName(path + BACKUP_SUFFIX));
    syncToDisk(dirname(path));
  } finally {
    removeDraft();
  }
}

/** Gives every call a reference, in one transaction. */
export function addReferences(database: DatabaseSync): void {
  database.function("new_reference", newReference);
  database.exec(`PRAGMA foreign_keys = OFF;
    BEGIN IMMEDIATE;
    ALTER TABLE snapshots RENAME TO old_snapshots;
    ALTER TABLE tool_calls RENAME TO old_tool_calls;
    ${TOOL_CALLS}
    ${SNAPSHOTS}
    INSERT INTO tool_calls (${CALL_COLUMNS}, archive_ref) SELECT ${CALL_COLUMNS}, new_reference() FROM old_tool_calls;
    INSERT INTO snapshots (${SNAPSHOT_COLUMNS}) SELECT ${SNAPSHOT_COLUMNS} FROM old_snapshots;
    DROP TABLE old_snapshots;
    DROP TABLE old_tool_calls;
    ${INDEXES}
    COMMIT;
    PRAGMA foreign_keys = ON`);
}

function faultIn(database: DatabaseSync): string | undefined {
  const integrity = String(pragma(database, "integrity_check(1)"));
  if (integrity !== "ok") return integrity;
  return pragma(database, "foreign_key_check") === undefined ? undefined : "a row refers to a missing one";
}

function verifyCopy(path: string, original: DatabaseSync): void {
  const sql = `SELECT json_array(${TABLES.map((table) => `(SELECT count(*) FROM ${table})`).join()},
    (SELECT total(length(body)) FROM payloads)) AS totals`;
  const copy = connect(path, { readOnly: true });
  try {
    const isWhole = copy.prepare(sql).get()?.totals === original.prepare(sql).get()?.totals;
    const fault = isWhole ? faultIn(copy) : "rows are missing";
    if (fault !== undefined) throw new StoreFailed("unsafe", `the archive's backup came out wrong: ${fault}`);
  } finally {
    copy.close();
  }
}

// An earlier backup may be of another archive that stood at this path.
function unusedName(name: string): string {
  let candidate = name;
  for (let number = 2; existsSync(candidate); number++) candidate = `${name}.${number}`;
  return candidate;
}

function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
