import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { SqliteReader } from "../../src/adapters/sqlite/reader.ts";
import { shortened } from "./archive-builder.ts";
import { archiveOf, lines } from "./support.ts";

const CALLS = 4000;

test("a long report has a thread read ahead, and still counts every byte and names a damaged call", async (t) => {
  const outputs = Array.from({ length: CALLS }, (_, n) => (n === 700 ? "é".repeat(5e6) : lines(n % 90, n)));
  const calls = outputs.map((output, n) => (n % 7 === 0 ? shortened(output, "cut") : { output }));
  const { box, refs, yarp } = archiveOf(t, [{ output: "spoil me" }, ...calls]);
  const database = connect(box.archive);
  database.exec("UPDATE payloads SET body = zeroblob(length(body)) WHERE instr(body, 'spoil me')");
  database.close();

  const ownReads = t.mock.method(SqliteReader.prototype, "fetchAhead");
  const { status, stdout, stderr } = await yarp("report --json");
  const bytesOf = (texts) => texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  assert.partialDeepStrictEqual(JSON.parse(stdout).total, {
    calls: CALLS,
    bytesBefore: bytesOf(outputs),
    bytesAfter: bytesOf(outputs.map((output, n) => (n % 7 === 0 ? "cut" : output))),
  });
  assert.equal(status, 65);
  assert.match(stderr, new RegExp(`skipped ${refs[0]}: .*SHA-256`));
  const fetched = ownReads.mock.calls.flatMap(({ arguments: [digests] }) => digests).length;
  assert.ok(fetched < 2 * CALLS * 0.6, `${fetched} payloads were fetched without the thread`);
});
