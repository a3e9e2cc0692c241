// The design that the broker replaces: a connection in each client and a durable transaction for each
// request. It has the product's storage code, and skips validation and savepoints.
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { apply } from "../../src/domain/archive/apply.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import { inTransaction, realPreparer } from "../../test/support/archive.ts";

export function directWriter(archive) {
  const store = openForWriting(archive);
  store.sql.database.exec("PRAGMA busy_timeout = 5000; PRAGMA wal_autocheckpoint = 1000");
  return {
    send(operation) {
      const prepared = prepare(operation, realPreparer);
      try {
        return { ok: true, ...inTransaction(store, () => apply(prepared, store)) };
      } catch (error) {
        return { ok: false, error: error instanceof StoreBusy ? "busy" : error.message };
      }
    },
  };
}
