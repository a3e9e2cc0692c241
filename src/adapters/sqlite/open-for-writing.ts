import { realpathSync, statSync, writeFileSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import { type ArchiveStore, StoreFailed } from "../../ports/archive-store.ts";
import { forgetDamage, requireSound } from "./damage.ts";
import { ArchiveDamaged, connect, pragma, resultCodeOf, storeError } from "./driver.ts";
import { addReferences, backUp } from "./migration.ts";
import { archiveExists, ensurePrivateFolder, makeArchivePrivate, PRIVATE_FILE } from "./privacy.ts";
import { createSchema, type Layout, layoutOf } from "./schema.ts";
import { LOG_LIMIT_BYTES, SqliteStore } from "./store.ts";

const BUSY_TIMEOUT_MS = 1000;
const READONLY_ROLLBACK = 776;

/** Opens the archive for the broker, creating or migrating it. What it refuses, it leaves unchanged. */
export function openForWriting(givenPath: string): ArchiveStore {
  if (!archiveExists(givenPath)) {
    ensurePrivateFolder(givenPath);
    writeFileSync(givenPath, "", { flag: "a", mode: PRIVATE_FILE });
  }
  const path = realpathSync(givenPath);
  ensurePrivateFolder(path);
  let database: DatabaseSync | undefined;
  try {
    const layout = inspect(path);
    forgetDamage(path);
    makeArchivePrivate(path);
    database = connect(path, { timeout: BUSY_TIMEOUT_MS });
    if (layout === "no-references") backUp(database, path);
    configure(database, layout, path);
    if (layout === "empty") createSchema(database);
    if (layout === "no-references") addReferences(database);
    database.exec("PRAGMA busy_timeout = 0; PRAGMA temp_store = MEMORY; SELECT 1 FROM sessions LIMIT 1");
    return new SqliteStore(database, path);
  } catch (error) {
    database?.close();
    throw storeError(error, path);
  }
}

// Closing a writable connection would fold the log into a file that we refuse.
function inspect(path: string, readOnly = true): Layout {
  if (statSync(path).size === 0) return "empty";
  const database = connect(path, { readOnly, timeout: BUSY_TIMEOUT_MS });
  try {
    const layout = layoutOf(database, path);
    // SQLite takes a file of one byte for an empty database.
    if (layout === "empty" && pragma(database, "page_count") === 0 && readOnly)
      throw new ArchiveDamaged(path, "it is not a database");
    if (layout === "current") requireSound(database, path);
    return layout;
  } catch (error) {
    // A crash left a rollback journal, which only a writer can play back.
    if (readOnly && resultCodeOf(error) === READONLY_ROLLBACK) return inspect(path, false);
    throw error;
  } finally {
    database.close();
  }
}

function configure(database: DatabaseSync, layout: Layout, path: string): void {
  // This has no effect once the file has a page, which the switch to WAL gives it.
  if (layout === "empty") database.exec("PRAGMA auto_vacuum = INCREMENTAL");
  if (pragma(database, "journal_mode = WAL") !== "wal") {
    throw new StoreFailed("unsafe", `the file system of ${path} cannot keep a write-ahead log`);
  }
  database.exec(`PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
    PRAGMA cell_size_check = ON; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = ${LOG_LIMIT_BYTES}`);
}
