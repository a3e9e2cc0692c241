import { chmodSync, mkdirSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { quoteWords } from "../../domain/shell/quote.ts";
import { StoreFailed } from "../../ports/archive-store.ts";
import { DATABASE_SUFFIXES } from "./driver.ts";

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

const isOurs = (found: Stats): boolean => found.uid === process.getuid?.();
const isShared = (found: Stats): boolean => (found.mode & 0o077) !== 0;

function requirePrivate(...paths: string[]): void {
  const shared = paths.filter((path) => {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !isOurs(found)) throw new StoreFailed("unsafe", `${path} belongs to another user`);
    return found && isShared(found);
  });
  const [first] = shared;
  if (first === undefined) return;
  const mode = (statSync(first).mode & 0o777).toString(8);
  throw new StoreFailed(
    "unsafe",
    `${first} has mode ${mode}, but the archive must be private; run ${quoteWords(["chmod", "go=", ...shared])}`,
  );
}

/** Whether the archive exists. Throws if something else is in its place, as SQLite would hang on a FIFO. */
export function archiveExists(path: string): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile() === false) throw new StoreFailed("unsafe", `the archive ${path} is not a regular file`);
  return found !== undefined;
}

export function requirePrivateArchive(path: string): void {
  const real = realpathSync(path);
  requirePrivate(dirname(real), ...DATABASE_SUFFIXES.map((suffix) => real + suffix));
}

/** Makes the archive's folder private, unless it also holds other files: then that is for its owner to do. */
export function ensurePrivateFolder(archivePath: string): void {
  const folder = dirname(archivePath);
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const found = statSync(folder);
  const holdsOnlyArchive = (): boolean =>
    readdirSync(folder).every((name) => name.startsWith(basename(archivePath)));
  if (isOurs(found) && isShared(found) && holdsOnlyArchive()) chmodSync(folder, PRIVATE_FOLDER);
  requirePrivate(folder);
}

export function makeArchivePrivate(path: string): void {
  for (const file of DATABASE_SUFFIXES.map((suffix) => path + suffix)) {
    const found = statSync(file, { throwIfNoEntry: false });
    // SQLite gives the log files the mode that the database had, so a read may have left them read-only.
    const needsMode = found && (isShared(found) || (file !== path && (found.mode & 0o777) !== PRIVATE_FILE));
    if (needsMode && isOurs(found)) chmodSync(file, PRIVATE_FILE);
    requirePrivate(file);
  }
}
