// The design that the broker replaces: ingest frames, with a connection in each client and a durable
// transaction for each request. It has the product's storage code, and skips validation and savepoints.
import { readSync, writeSync } from "node:fs";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { apply } from "../../src/domain/archive/apply.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { FrameReader } from "../../src/domain/broker/frames.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import { inTransaction, realPreparer } from "../../test/support/archive.ts";

const store = openForWriting(process.argv[2]);
store.sql.database.exec("PRAGMA busy_timeout = 5000; PRAGMA wal_autocheckpoint = 1000");
const [frames, buffer] = [new FrameReader(), Buffer.alloc(2 ** 17)];

function write(operation) {
  const prepared = prepare(operation, realPreparer);
  try {
    return { ok: true, ...inTransaction(store, () => apply(prepared, store)) };
  } catch (error) {
    return { ok: false, error: error instanceof StoreBusy ? "busy" : error.message };
  }
}

for (let bytes; (bytes = readSync(0, buffer)) > 0;) {
  frames.push(buffer.subarray(0, bytes));
  for (let frame; (frame = frames.next(2 ** 28));)
    writeSync(1, `${JSON.stringify(write(JSON.parse(frame)))}\n`);
}
