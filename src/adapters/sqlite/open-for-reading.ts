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
export function openForReading(
  path: string,
  { needsReferences = true, leavesNoTrace = false } = {},
): DatabaseSync | undefined {
  if (!archiveExists(path)) return undefined;
  requirePrivateArchive(path);
  let database: DatabaseSync | undefined;
  try {
    database = connect(locationOf(realpathSync(path), leavesNoTrace), {
      readOnly: true,
      timeout: BUSY_TIMEOUT_MS,
    });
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
 * meanwhile, the read fails: content is verified. A short look that must leave no file behind reads so too.
 */
function locationOf(path: string, leavesNoTrace: boolean): string | URL {
  const usesLog = existsSync(`${path}-wal`) || (!leavesNoTrace && isWritable(dirname(path)));
  return usesLog ? path : new URL(`${pathToFileURL(path).href}?immutable=1`);
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
