import assert from "node:assert/strict";
import { hash, randomBytes } from "node:crypto";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import restore from "../../src/commands/archive/restore.ts";
import stats from "../../src/commands/archive/stats.ts";
import verify from "../../src/commands/archive/verify.ts";
import { archiveWith, callOperations, installOldArchive, spoolAt, wholeCall } from "../support/archive.ts";
import { needsShared, sandbox, SHARED } from "../support/sandbox.ts";
import { runIn } from "./support.ts";

const callFlags = (id) =>
  `--archive-agent pi --archive-account dev --archive-session s1 --archive-call ${id}`.split(" ");
const BINARY = Buffer.concat([Buffer.from([0xff]), randomBytes(100_000)]);

/** A finished call, one with streams, and one that was interrupted. */
function sample(t) {
  const box = sandbox(t);
  const wrapped = callOperations("wrapped", 2000);
  const spools = {
    stdout: spoolAt(box.write("out", BINARY)),
    stderr: spoolAt(box.write("err", "warning\n")),
  };
  const operations = [
    ...wholeCall("plain", { output: "a line\n".repeat(200) }),
    wrapped.begin({ call: { requiresStreams: true } }),
    wrapped.streams({ ...spools, shown: { stdout: "short" } }),
    wrapped.resultBefore(),
    wrapped.finish(),
    callOperations("interrupted", 3000).begin(),
  ];
  return archiveWith(t, operations, box);
}

function tamper({ archive }, sql) {
  const database = connect(archive, { enableForeignKeyConstraints: false });
  database.exec(sql);
  database.close();
}

test("0.2.1's archive gives 0.2.1's answers, and is not changed by them", needsShared, (t) => {
  const box = sandbox(t);
  installOldArchive(box);
  const before = readFileSync(box.archive);
  const expected = JSON.parse(readFileSync(join(SHARED, "compat/archive-v1.expected.json"), "utf8"));
  const lines = Object.entries(expected.stats).map(
    ([name, value]) => `${name}: ${name === "database_bytes" ? "\\d+" : value}\n`,
  );
  assert.match(box.yarp(["archive", "stats"]).stdout, new RegExp(`^${lines.join("")}$`));
  assert.partialDeepStrictEqual(box.yarp(expected.verify.argv), {
    status: 0,
    stdout: expected.verify.stdout,
    stderr: "",
  });
  const { stdout, stderr } = box.yarp(expected.restore.argv, { encoding: "buffer" });
  assert.deepEqual(
    [hash("sha256", stdout), hash("sha256", stderr)],
    [expected.restore.stdoutSha256, expected.restore.stderrSha256],
  );
  assert.ok(before.equals(readFileSync(box.archive)));
});

test("without an archive, stats counts nothing, verify fails, and none is created", async (t) => {
  const box = sandbox(t);
  assert.match((await runIn(box, stats)).stdout, /^sessions: 0\ncalls: 0\n.*database_bytes: 0\n$/s);
  const { status, stderr } = await runIn(box, verify);
  assert.deepEqual(
    [status, stderr],
    [65, `yarp: archive verification failed: there is no archive at ${box.archive}\n`],
  );
  assert.ok(!existsSync(box.archive));
});

test("stats --json has the counts and the span of time", async (t) => {
  const counted = JSON.parse((await runIn(await sample(t), stats, ["--json"])).stdout);
  assert.partialDeepStrictEqual(counted, {
    sessions: 1,
    calls: 3,
    incomplete_calls: 1,
    oldest_call_ms: 1000,
    newest_call_ms: 3000,
  });
  assert.ok(
    BINARY.length < counted.stored_payload_bytes &&
      counted.stored_payload_bytes < counted.logical_payload_bytes,
  );
});

test("verify passes a sound archive, and shows progress on a terminal alone", async (t) => {
  const box = await sample(t);
  assert.deepEqual(await runIn(box, verify), {
    status: 0,
    stdout: "incomplete_calls: 1\narchive: ok\n",
    stderr: "",
  });
  assert.match(
    (await runIn(box, verify, [], { isTerminal: true })).stderr,
    /checked 100% of calls and payloads\r\x1b\[K$/,
  );
});

const FAULTS = {
  "a changed body": [
    "UPDATE payloads SET body = zeroblob(length(body)) WHERE length(body) > 99999",
    /call yr_\w+, stdout: .*SHA-256/,
  ],
  "a cut frame": ["UPDATE payloads SET body = substr(body, 1, 20) WHERE compression = 'zstd'", /is damaged/],
  "a wrong length": ["UPDATE payloads SET uncompressed_byte_length = 1 WHERE rowid = 1", /recorded length/],
  "an orphan payload": ["DELETE FROM snapshots WHERE subject = 'result_text'", /belongs to no call/],
  "a missing payload": [
    "DELETE FROM payloads WHERE rowid = 1",
    /snapshots refers to a missing row of payloads/,
  ],
  "a missing input": ["DELETE FROM snapshots WHERE subject = 'input' AND stage = 'after'", /no input\/after/],
  "a missing result": [
    "DELETE FROM snapshots WHERE subject = 'result' AND stage = 'after'",
    /no result\/after/,
  ],
  "a missing stream": [
    "DELETE FROM snapshots WHERE subject = 'stderr' AND stage = 'after'",
    /no stderr\/after/,
  ],
  "a finished call without an end": ["UPDATE tool_calls SET finished_at_ms = NULL", /no end time/],
  "a finished call without an outcome": ["UPDATE tool_calls SET executed = NULL", /incomplete outcome/],
  "a wrong media type": [
    "UPDATE snapshots SET media_type = 'text/html' WHERE subject = 'input'",
    /wrong media type/,
  ],
  "binary marked as text": [
    "UPDATE snapshots SET media_type = 'text/plain; charset=utf-8' WHERE subject = 'stdout'",
    /not UTF-8/,
  ],
};
for (const [name, [sql, message]] of Object.entries(FAULTS)) {
  test(`verify finds ${name}`, async (t) => {
    const box = await sample(t);
    tamper(box, sql);
    const { status, stdout, stderr } = await runIn(box, verify);
    assert.deepEqual([status, stdout], [65, "incomplete_calls: 1\n"]);
    assert.match(stderr, /^(yarp: archive verification failed: .*\n)+$/);
    assert.match(stderr, message);
  });
}

test("verify finds a broad mode, and damage to any page that is in use", async (t) => {
  const box = await archiveWith(t, wholeCall("a"));
  const sound = readFileSync(box.archive);
  for (let at = 0; at < sound.length; at += 4096) {
    writeFileSync(box.archive, Buffer.from(sound).fill(0xa5, at, at + 4096));
    assert.equal((await runIn(box, verify)).status, 65, `page at ${at}`);
  }
  writeFileSync(box.archive, sound);
  chmodSync(box.archive, 0o644);
  assert.match((await runIn(box, verify)).stderr, /has mode 644/);
});

test("verify reads past its first page of rows, and bounds what it prints", async (t) => {
  const box = await archiveWith(
    t,
    Array.from({ length: 300 }, (_, n) => callOperations(`c${n}`).begin()),
  );
  tamper(box, "UPDATE payloads SET uncompressed_byte_length = 0");
  const { stdout, stderr } = await runIn(box, verify);
  assert.deepEqual(
    [stdout, stderr.split("\n").slice(100)],
    ["incomplete_calls: 300\n", ["yarp: and 200 more faults", ""]],
  );
});

test("restore prints each raw stream on its own, or nothing if either is damaged", async (t) => {
  const box = await sample(t);
  const restored = await runIn(box, restore, callFlags("wrapped"));
  assert.deepEqual(restored, { status: 0, stdout: BINARY.toString("latin1"), stderr: "warning\n" });
  tamper(box, "UPDATE payloads SET body = CAST('WARNING\n' AS BLOB) WHERE uncompressed_byte_length = 8");
  for (const [id, message] of [
    ["wrapped", /is damaged/],
    ["plain", /no archived stdout/],
    ["other", /not in the archive/],
  ]) {
    const { status, stdout, stderr } = await runIn(box, restore, callFlags(id));
    assert.deepEqual([status, stdout], [74, ""]);
    assert.match(stderr, message);
  }
  assert.equal((await runIn(box, restore)).status, 64);
});
