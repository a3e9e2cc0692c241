/** Finds damage before the broker writes, and remembers what one broker met so that the next does not write either. */
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import { ArchiveDamaged, pragma, storeError } from "./driver.ts";
import { PRIVATE_FILE } from "./privacy.ts";

export const DAMAGE_SUFFIX = ".damaged";
/** Checking every page of a larger archive would hold up the call that started the broker. */
export const MOST_CHECKED_BYTES = 16 * 1024 ** 2;
const SAMPLED_STRETCHES = 8;

const INDEXED_COLUMNS = `SELECT tbl_name AS tableName, s.name AS indexName, i.name AS columnName
  FROM sqlite_schema s, pragma_index_info(s.name) i
  WHERE type = 'index' AND seqno = 0 AND (s.name GLOB 'sqlite_autoindex_*' OR s.name GLOB tbl_name || '_*_idx')
    AND tbl_name IN ('sessions', 'tool_calls', 'payloads', 'snapshots')`;

/** Changes when the file is replaced, repaired or touched. */
function stateOf(path: string): string {
  const { ino, size, mtimeMs } = statSync(path);
  return `${ino} ${size} ${mtimeMs}\n`;
}

export function noteDamage(path: string, { finding }: ArchiveDamaged): void {
  try {
    writeFileSync(path + DAMAGE_SUFFIX, stateOf(path) + finding, { mode: PRIVATE_FILE });
  } catch {
    // The damage itself is what must be reported.
  }
}

/** What a broker met in the file as it still is. */
export function knownDamage(path: string): ArchiveDamaged | undefined {
  if (!existsSync(path + DAMAGE_SUFFIX)) return undefined;
  const [note, state] = [readFileSync(path + DAMAGE_SUFFIX, "utf8"), stateOf(path)];
  return note.startsWith(state) ? new ArchiveDamaged(path, note.slice(state.length)) : undefined;
}

export function forgetDamage(path: string): void {
  rmSync(path + DAMAGE_SUFFIX, { force: true });
}

/** Throws `ArchiveDamaged`. A file that was damaged and has changed since is checked whole, at any size. */
export function requireSound(database: DatabaseSync, path: string): void {
  const known = knownDamage(path);
  if (known !== undefined) throw known;
  const wasDamaged = existsSync(path + DAMAGE_SUFFIX);
  try {
    checkLength(database, path);
    if (wasDamaged || statSync(path).size <= MOST_CHECKED_BYTES) return checkPages(database, path, "1");
    // This covers the list of free pages too, from which writes take theirs.
    checkPages(database, path, "sqlite_schema");
    checkSamples(database, path);
  } catch (cause) {
    const error = storeError(cause, path);
    if (wasDamaged && error instanceof ArchiveDamaged) noteDamage(path, error);
    throw error;
  }
}

/** SQLite fills up a last page that is cut short with zeros. While there is a log, the page may be in that. */
function checkLength(database: DatabaseSync, path: string): void {
  const bytes = Number(pragma(database, "page_count")) * Number(pragma(database, "page_size"));
  const hasLog = Boolean(statSync(`${path}-wal`, { throwIfNoEntry: false })?.size);
  if (!hasLog && statSync(path).size < bytes) throw new ArchiveDamaged(path, "it is cut short");
}

function checkPages(database: DatabaseSync, path: string, scope: string): void {
  const verdict = String(pragma(database, `quick_check(${scope})`));
  if (verdict !== "ok") throw new ArchiveDamaged(path, verdict.slice(verdict.lastIndexOf("\n") + 1));
}

/** Looks up each table's first and last row, and some between, in each index: every root, and where new rows go. */
function checkSamples(database: DatabaseSync, path: string): void {
  for (const names of database.prepare(INDEXED_COLUMNS).all()) {
    const [table, index, column] = Object.values(names).map(String);
    const lookUp = database.prepare(
      `SELECT value IS (SELECT ${column} FROM ${table} INDEXED BY ${index}
          WHERE ${column} <= value ORDER BY ${column} DESC LIMIT 1) AS isFound
      FROM (SELECT ${column} AS value FROM ${table} WHERE rowid >= (1 - :share) * (SELECT min(rowid) FROM ${table})
        + :share * (SELECT max(rowid) FROM ${table}) ORDER BY rowid LIMIT 1)`,
    );
    for (let at = 0; at <= SAMPLED_STRETCHES; at++) {
      if (lookUp.get({ share: at / SAMPLED_STRETCHES })?.isFound === 0)
        throw new ArchiveDamaged(path, `a row is missing from index ${index}`);
    }
  }
}
