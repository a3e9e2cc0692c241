import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { StoreFailed } from "../../ports/archive-store.ts";
import { connect, storeError } from "./driver.ts";
import { archiveExists, requirePrivateArchive } from "./privacy.ts";
import { layoutOf } from "./schema.ts";

// A reader waits only while the broker recovers the log or closes.
const BUSY_TIMEOUT_MS = 5000;
const NEEDS_MIGRATION =
  "is from before calls had references; the next archived call, such as 'yarp run -- true', backs it up and migrates it";

/** A connection that cannot write, or nothing if there is no archive yet. Throws `YarpError`. */
export function openForReading(path: string, { needsReferences = true } = {}): DatabaseSync | undefined {
  if (!archiveExists(path)) return undefined;
  requirePrivateArchive(path);
  let database: DatabaseSync | undefined;
  try {
    database = connect(locationOf(realpathSync(path)), { readOnly: true, timeout: BUSY_TIMEOUT_MS });
    database.exec("PRAGMA query_only = ON");
    const layout = layoutOf(database, path);
    if (layout === "no-references" && needsReferences) {
      throw new StoreFailed("unsafe", `the archive ${path} ${NEEDS_MIGRATION}`);
    }
    if (layout !== "empty") return database;
    database.close();
    return undefined;
  } catch (error) {
    database?.close();
    throw storeError(error, path);
  }
}

/**
 * An agent's sandbox may let it read the archive, but not create the log files that SQLite wants even for
 * that. With no log there is no broker, so the file is read as it stands. Should one start and change it
 * meanwhile, the read fails: content is verified.
 */
function locationOf(path: string): string | URL {
  if (existsSync(`${path}-wal`)) return path;
  try {
    accessSync(dirname(path), constants.W_OK);
    return path;
  } catch {
    return new URL(`${pathToFileURL(path).href}?immutable=1`);
  }
}
