import { closeSync, lstatSync, openSync } from "node:fs";
import { codeOf, messageOf, YarpError } from "../../domain/errors.ts";
import { connect, isBusy } from "../sqlite/driver.ts";
import { PRIVATE_FILE } from "../sqlite/privacy.ts";
import { isStill, requireOwn } from "../fs/private-paths.ts";

export interface Lock {
  /** False once the file was deleted or replaced, as the lock then keeps nobody out. */
  isHeld(): boolean;
  release(): void;
}

/**
 * Node has no file lock, so this is SQLite's, on an empty file. The system frees it when its holder dies,
 * and a paused holder keeps it. It is also lost if the `Lock` is collected or the file is opened through
 * `fs`. The file is never deleted: two processes could then each lock a file of that name.
 */
export function tryLock(path: string): Lock | undefined {
  createIfMissing(path);
  requireOwn(path, "file");
  const file = lstatSync(path);
  const database = connect(path);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw new YarpError("io", `cannot lock ${path}: ${messageOf(error)}`);
  }
  return { isHeld: () => isStill(path, file), release: () => database.close() };
}

function createIfMissing(path: string): void {
  try {
    closeSync(openSync(path, "wx", PRIVATE_FILE));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
