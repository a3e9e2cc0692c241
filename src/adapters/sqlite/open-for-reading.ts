import type { DatabaseSync } from "node:sqlite";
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
    database = connect(path, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
    database.exec("PRAGMA query_only = ON");
    const layout = layoutOf(database, path);
    if (layout === "no-references" && needsReferences)
      throw new StoreFailed("unsafe", `the archive ${path} ${NEEDS_MIGRATION}`);
    if (layout !== "empty") return database;
    database.close();
    return undefined;
  } catch (error) {
    database?.close();
    throw storeError(error, path);
  }
}
