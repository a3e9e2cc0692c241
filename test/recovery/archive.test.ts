import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { SqliteReader } from "../../src/adapters/sqlite/reader.ts";
import { pastCallOf } from "../../src/domain/history/past-call.ts";
import { readEach } from "../../src/domain/history/walk.ts";
import { shortened } from "../history/archive-builder.ts";
import { archiveOf, lines } from "../history/support.ts";
import { SESSION, wholeCall, write } from "../support/archive.ts";
import { sandbox } from "../support/sandbox.ts";

function change(box, sql) {
  const database = connect(box.archive);
  database.exec(sql);
  database.close();
}

function readerOf(t, box) {
  const reader = new SqliteReader(box.archive);
  t.after(() => reader.close());
  return reader;
}

test("a unique beginning of a reference is enough, and an ambiguous one names its candidates", async (t) => {
  const call = (digits) => ({ ref: `yr_${digits.padEnd(32, "f")}`, ...shortened(digits, "") });
  const { yarp } = archiveOf(t, [call("abc0"), call("abcf"), call("abd")]);
  for (const name of ["yr_abcf", "abcf", "ref=yr_abcfff"])
    assert.equal((await yarp(`read ${name} 1:1`)).stdout, "abcf");
  assert.match((await yarp("search yr_abd a")).stdout, /^\[yarp search: ref=yr_abdf{29}\]/);
  const { status, stderr } = await yarp("show yr_abc");
  assert.equal(status, 65);
  assert.match(stderr, /yr_abc begins several references, such as yr_abc0f+, yr_abcf+; give more digits/);
});

test("field report: a reference outlives its session, and one that is gone says so", async (t) => {
  const { box, refs, yarp } = archiveOf(t, [{ atMs: 1000, ...shortened("kept\n", "") }]);
  assert.equal((await yarp(`read ${refs[0]} 1:1`)).stdout, "kept\n");
  change(box, "DELETE FROM tool_calls");
  for (const command of [`read ${refs[0]} 1:1`, `search ${refs[0]} x`, `show ${refs[0]}`]) {
    const { status, stderr } = await yarp(command);
    assert.equal(status, 65);
    assert.match(stderr, /^yarp: no archived call has the reference .* pruned/);
  }
});

test("with no archive there are no calls, and none is made", (t) => {
  const box = sandbox(t);
  assert.match(box.yarp(["search", "yr_1", "x"]).stderr, /no archived call/);
  assert.equal(box.yarp(["report"]).stdout, "No calls to report on.\n");
  assert.equal(existsSync(box.archive), false);
  box.write(".local/share/yarp/tool-calls.sqlite3", "no database".repeat(99));
  assert.partialDeepStrictEqual(box.yarp(["read", "yr_1", "1:1"]), { status: 65, stdout: "" });
});

test("a complete source is never hidden behind a truncated one, and each can be read by name", async (t) => {
  const sources = { "result_text/before": "tail\n", "source_output/before": "head\ntail\n" };
  const { refs, yarp } = archiveOf(t, [
    { sources, completeness: "incomplete" },
    { sources: { "result_text/before": "tail\n" }, completeness: "incomplete" },
  ]);
  assert.match((await yarp(`search ${refs[0]} head`)).stdout, /source=source_output complete=true matches=1/);
  assert.equal((await yarp(`read ${refs[0]} 1:1`)).stdout, "head\n");
  assert.equal((await yarp(`read ${refs[0]} result_text 1:1`)).stdout, "tail\n");
  assert.match(
    (await yarp(`search ${refs[1]} head`)).stderr,
    /only the part of the output that the host kept/,
  );
});

test("nothing of a damaged source is printed, and walks pass over it and then fail", async (t) => {
  const sources = { "source_output/before": lines(300_000) };
  const { box, refs, yarp } = archiveOf(t, [{ output: "line 1" }, { sources }, { output: "line 1" }]);
  change(
    box,
    "UPDATE payloads SET body = substr(body, 1, length(body) - 99) WHERE uncompressed_byte_length > 1e6",
  );
  for (const command of [`read ${refs[1]} 1:1`, `search ${refs[1]} line`, `show ${refs[1]} --full`]) {
    const { status, stdout, stderr } = await yarp(command);
    assert.deepEqual([status, stdout], [65, ""]);
    assert.match(stderr, /damaged/);
  }
  for (const command of ["archive export", "history --grep line"]) {
    const { status, stdout, stderr } = await yarp(command);
    assert.deepEqual([status, refs.map((ref) => stdout.includes(ref))], [65, [true, false, true]]);
    assert.match(stderr, new RegExp(`skipped ${refs[1]}: .*damaged.*\n.*1 call could not be read`));
  }
});

test("calls come once each and in order across pages, whether an index leads or time does", (t) => {
  const calls = Array.from({ length: 4500 }, (_, at) => ({
    atMs: (at * 7) % 50,
    tool: at % 40 ? "bash" : "rare",
    command: "x",
  }));
  const { box, refs } = archiveOf(t, calls);
  const reader = readerOf(t, box);
  const byTime = calls.map((call, at) => ({ ...call, ref: refs[at] })).toSorted((a, b) => a.atMs - b.atMs);
  for (const tool of ["bash", "rare"]) {
    const expected = byTime
      .filter((call) => call.tool === tool && call.atMs >= 10 && call.atMs < 40)
      .map(({ ref }) => ref);
    const found = (order) =>
      Array.from(reader.calls({ tool, sinceMs: 10, beforeMs: 40 }, order), ({ ref }) => ref);
    assert.deepEqual(found("oldest-first"), expected);
    assert.deepEqual(found("newest-first"), expected.toReversed());
  }
});

test("no lookup scans a table of calls, snapshots or payloads", async (t) => {
  const { box, refs, yarp } = archiveOf(t, [shortened(lines(9), "x")]);
  const database = connect(box.archive);
  t.after(() => database.close());
  const prepare = t.mock.method(Object.getPrototypeOf(database), "prepare");
  for (const command of [
    "history",
    "history --since 9d --tool bash",
    "history --session s",
    `show ${refs[0]}`,
  ])
    await yarp(command);
  const statements = new Set(prepare.mock.calls.map((call) => call.arguments[0]));
  const plans = [...statements].flatMap((sql) =>
    database
      .prepare(`EXPLAIN QUERY PLAN ${sql}`)
      .all()
      .map((step) => step.detail),
  );
  assert.ok(plans.some((step) => step.includes("tool_calls_started_at_idx")));
  assert.deepEqual(
    plans.filter((step) => /^SCAN (c|tool_calls|snapshots|payloads)\b/.test(step)),
    [],
  );
});

test("field report: a slow reader does not pin the log, and a call pruned under it is passed over", async (t) => {
  const box = sandbox(t);
  const store = openForWriting(box.archive);
  t.after(() => store.close());
  const noise = () => randomBytes(60_000).toString("hex");
  await write(
    store,
    ["a", "b", "c"].flatMap((id, atMs) => wholeCall(id, { atMs, output: noise() })),
  );
  const reader = readerOf(t, box);
  const observer = { visited() {}, damaged: (_, cause) => assert.fail(cause) };
  const records = readEach(reader, reader.calls({}, "oldest-first"), observer, (call) =>
    pastCallOf(reader, call),
  );
  assert.equal((await records.next()).value.command, "echo a");
  store.deleteCall(store.findCall({ session: SESSION, sourceCallId: "b" }).id);
  assert.equal(store.checkpoint("truncate"), true);
  assert.deepEqual(await Array.fromAsync(records, ({ command }) => command), ["echo c"]);
  assert.equal(reader.callByKey({ session: SESSION, sourceCallId: "c" }).startedAtMs, 2);
  assert.equal(reader.callByKey({ session: SESSION, sourceCallId: "b" }), undefined);
});
