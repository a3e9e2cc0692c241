import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { ArchiveStore } from "../../ports/archive-store.ts";
import { noteDamage } from "./damage.ts";
import { requireRoom } from "./disk-room.ts";
import { connect } from "./driver.ts";
import { OpenFiles } from "./open-files.ts";
import { SqliteRows } from "./rows.ts";
import { isCompactable } from "./schema.ts";
import { Statements } from "./statements.ts";

/** The log is checkpointed once it is longer than this, and cut back to it when it starts again. */
export const LOG_LIMIT_BYTES = 8 * 1024 ** 2;
const PAGES_PER_SLICE = 1024;

export class SqliteStore extends SqliteRows implements ArchiveStore {
  readonly #files: OpenFiles;

  constructor(database: DatabaseSync, path: string) {
    super(new Statements(database, path));
    this.#files = new OpenFiles(path);
  }

  begin(): void {
    this.sql.run("BEGIN IMMEDIATE");
  }

  savepoint(): void {
    this.sql.run("SAVEPOINT request");
  }

  release(): void {
    this.sql.run("RELEASE request");
  }

  rollBackSavepoint(): void {
    this.sql.run("ROLLBACK TO request");
    this.release();
  }

  commit(): void {
    this.sql.run("COMMIT");
  }

  rollBack(): void {
    if (this.sql.database.isTransaction) this.sql.run("ROLLBACK");
  }

  checkpoint(mode: "bounded" | "truncate"): boolean {
    if (mode === "bounded" && !this.#files.isLogLongerThan(LOG_LIMIT_BYTES)) return true;
    const [result] = this.sql.query<{ busy: number; log: number; checkpointed: number }>(
      mode === "bounded" ? "PRAGMA wal_checkpoint(PASSIVE)" : "PRAGMA wal_checkpoint(TRUNCATE)",
    );
    return result?.busy === 0 && result.checkpointed === result.log;
  }

  isAtPath(): boolean {
    return this.#files.areInPlace();
  }

  close(): void {
    const { database, path, damage } = this.sql;
    if (!database.isOpen) return;
    this.#files.close();
    if (damage === undefined || !this.isAtPath()) return database.close();
    noteDamage(path, damage);
    // The last connection to close folds the log into the file, unless it is one that cannot write.
    let last: DatabaseSync | undefined;
    try {
      last = connect(path, { readOnly: true });
      last.exec("PRAGMA user_version");
    } finally {
      database.close();
      last?.close();
    }
  }

  isCompactable(): boolean {
    return isCompactable(this.sql);
  }

  rewrite(): void {
    const liveBytes =
      (this.#pragma("page_count") - this.#pragma("freelist_count")) * this.#pragma("page_size");
    // VACUUM builds a copy, then passes all of it through the log.
    requireRoom(this.sql.path, 2 * liveBytes, "rewriting the archive");
    // The copy is as private as the archive, and the temporary folder may be small or held in memory.
    this.sql.run(`PRAGMA temp_store_directory = '${dirname(this.sql.path).replaceAll("'", "''")}'`);
    this.sql.run("PRAGMA temp_store = FILE");
    try {
      this.sql.run("PRAGMA auto_vacuum = INCREMENTAL");
      this.sql.run("VACUUM");
    } finally {
      this.sql.run("PRAGMA temp_store = MEMORY");
    }
  }

  releaseFreePages(): boolean {
    this.sql.query(`PRAGMA incremental_vacuum(${PAGES_PER_SLICE})`);
    return this.#pragma("freelist_count") > 0;
  }

  #pragma(name: string): number {
    return this.sql.number(`PRAGMA ${name}`);
  }
}
