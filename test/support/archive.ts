import { chmodSync, copyFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { spoolReader } from "../../src/adapters/fs/spool-reader.ts";
import { payloadEncoder } from "../../src/adapters/payload/encoder.ts";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { apply } from "../../src/domain/archive/apply.ts";
import { inTransaction } from "../../src/domain/archive/maintenance.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { sandbox, SHARED } from "./sandbox.ts";

export const realPreparer = { encoder: payloadEncoder, spools: spoolReader() };
export const SESSION = { agent: "pi", account: "dev", sourceSessionId: "s1" };

export const textResult = (text) => ({ content: [{ type: "text", text }], isError: false });

/** The operations of one call. Each takes the fields to change. */
export function callOperations(sourceCallId, atMs = 1000, session = SESSION) {
  const key = { session, sourceCallId };
  const result = textResult(`result of ${sourceCallId}`);
  const input = { command: `echo ${sourceCallId}` };
  const form =
    (operation, fields) =>
    (changes = {}) => ({ operation, ...key, ...fields, ...changes });
  const ended = { result, isError: false, finishedAtMs: atMs + 1 };
  return {
    key,
    begin: ({ call = {}, input: given = input, ...changes } = {}) => ({
      operation: "begin_call",
      session,
      call: { sourceCallId, toolName: "bash", startedAtMs: atMs, requiresStreams: false, ...call },
      inputBefore: given,
      inputAfter: given,
      capturedAtMs: atMs,
      ...changes,
    }),
    resultBefore: form("result_before", { result, capturedAtMs: atMs }),
    resultText: form("result_text", { text: "text\n", sourceCompleteness: "complete", capturedAtMs: atMs }),
    streams: form("capture_streams", { shown: {}, capturedAtMs: atMs }),
    passthrough: form("capture_passthrough_streams", { capturedAtMs: atMs }),
    stage: form("stage_result", { result, isError: false, capturedAtMs: atMs }),
    update: form("update_final_result", ended),
    finish: form("finish_call", { ...ended, requirePreResult: true }),
  };
}

/** A finished shell call with its output. */
export function wholeCall(id, { command = `echo ${id}`, output = `output of ${id}\n`, atMs = 1000 } = {}) {
  const call = callOperations(id, atMs);
  const result = textResult(output);
  return [
    call.begin({ input: { command } }),
    call.resultBefore({ result }),
    call.resultText({ text: output }),
    call.finish({ result }),
  ];
}

export { inTransaction };

/** Commits operations together, straight to a store, and returns their receipts. */
export async function write(store, operations, preparer = realPreparer) {
  const prepared = [];
  for (const operation of operations) prepared.push(await prepare(operation, preparer));
  return inTransaction(store, () => prepared.map((one) => apply(one, store)));
}

/** Runs sliced maintenance to its end, with `between(waitMs)` in the place of each wait. */
export function drive(maintenance, between = (_waitMs) => {}) {
  for (let step = maintenance.next(); ; step = maintenance.next()) {
    if (step.done) return step.value;
    between(step.value);
  }
}

export function spoolAt(path) {
  const { dev, ino, size } = statSync(path, { bigint: true });
  return { path, device: String(dev), inode: String(ino), bytes: Number(size) };
}

/** Puts a copy of one of 0.2.1's archives in a sandbox. */
export function installOldArchive(box, name = "archive-v1.sqlite3") {
  mkdirSync(dirname(box.archive), { recursive: true, mode: 0o700 });
  copyFileSync(join(SHARED, "compat", name), box.archive);
  chmodSync(box.archive, 0o600);
}

/** A sandbox whose archive holds these operations, with `refs` by source call id. */
export async function archiveWith(t, operations, box = sandbox(t)) {
  const store = openForWriting(box.archive);
  await write(store, operations);
  store.close();
  const calls = rowsOf(box.archive, "SELECT source_call_id AS id, archive_ref AS ref FROM tool_calls");
  return { ...box, refs: Object.fromEntries(calls.map(({ id, ref }) => [id, ref])) };
}

export function rowsOf(archive, sql) {
  const database = connect(archive, { readOnly: true });
  try {
    return database
      .prepare(sql)
      .all()
      .map((row) => ({ ...row }));
  } finally {
    database.close();
  }
}
