import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { installationAt } from "../../src/adapters/process/installation.ts";
import { prepareInChild } from "../../src/adapters/process/prepare-apart.ts";
import { callOperations, wholeCall } from "../support/archive.ts";
import { addressOf, signalBroker } from "../support/brokers.ts";
import { ROOT, sandbox, YARP } from "../support/sandbox.ts";
import {
  assertStored,
  assertVerifies,
  bridgeIn,
  count,
  faultyBroker,
  ingestFrame,
  LONG_MS,
  query,
  ready,
  until,
  writerIn,
} from "./support.ts";

const begin = (id, input = id) => callOperations(id).begin({ input });
const noise = (bytes) => randomBytes(bytes).toString("base64");
const callsIn = (archive) =>
  query(archive, "SELECT source_call_id FROM tool_calls ORDER BY 1").flatMap(Object.values);

for (const stage of [
  "during preparation",
  "before begin",
  "during a request's writes",
  "after the commit, before the acknowledgement",
]) {
  test(`a broker killed ${stage} costs one replay, and the call is stored once`, async (t) => {
    const box = sandbox(t);
    const { exit } = await faultyBroker(box, stage);
    const { archiveRef } = await assertStored(writerIn(box), begin("a"));
    assert.deepEqual(await exit, [null, "SIGKILL"]);
    assert.deepEqual(query(box.archive, "SELECT archive_ref FROM tool_calls").map(Object.values), [
      [archiveRef],
    ]);
    assertVerifies(box);
  });
}

test("a broker killed during its idle exit loses nothing, and the next one starts", async (t) => {
  const box = sandbox(t);
  const { exit } = await faultyBroker(box, "during the idle exit");
  const writer = writerIn(box);
  await assertStored(writer, begin("a"));
  await writer.close();
  assert.deepEqual(await exit, [null, "SIGKILL"]);
  await assertStored(writer, begin("b"));
  assert.deepEqual(callsIn(box.archive), ["a", "b"]);
  assertVerifies(box);
});

test("a client killed while its request is active, queued or half sent leaves a sound archive", async (t) => {
  const box = sandbox(t);
  const [active, queued, halfSent] = [bridgeIn(box), bridgeIn(box), bridgeIn(box)];
  const { child } = await faultyBroker(box, "pause within the call named active");
  for (const bridge of [active, queued, halfSent]) await bridge.send(begin("first"));
  const paused = once(child.stdout, "data");
  active.child.stdin.write(ingestFrame(begin("active")));
  await paused;
  const large = ingestFrame(begin("half sent", "x".repeat(2 ** 22)));
  await new Promise((resolve) => halfSent.child.stdin.write(large, resolve));
  queued.child.stdin.write(ingestFrame(begin("queued")));
  for (const bridge of [active, queued, halfSent]) await (bridge.child.kill("SIGKILL"), bridge.close());
  const resume = setInterval(() => child.kill("SIGCONT"), 5);
  t.after(() => clearInterval(resume));
  const writer = writerIn(box);
  // The queued request may have been read before the hang-up was. Its replay is safe either way.
  await assertStored(writer, begin("queued"));
  assert.deepEqual(callsIn(box.archive), ["active", "first", "queued"]);
  assertVerifies(box);
});

test("eight bridges ride through ten broker kills with no refused request", async (t) => {
  const box = sandbox(t);
  const acknowledged = [];
  let kills = 0;
  const work = Array.from({ length: 8 }, async (_, client) => {
    const bridge = bridgeIn(box);
    t.after(() => bridge.child.kill());
    for (let call = 0; kills < 10; call++) {
      for (const operation of wholeCall(`${client}.${call}`)) {
        const ack = await bridge.send(operation);
        assert.equal(ack.ok, true, ack.error);
      }
      acknowledged.push(`${client}.${call}`);
    }
    assert.equal(await bridge.close(), 0);
  });
  async function kill() {
    for (; kills < 10; kills += await signalBroker(box.archive, "SIGKILL")) {
      const before = acknowledged.length;
      await until(() => acknowledged.length >= before + 10);
    }
  }
  await Promise.all([...work, kill().finally(() => (kills = 10))]);
  assert.deepEqual(new Set(callsIn(box.archive)), new Set(acknowledged));
  assert.equal(count(box.archive, "snapshots"), acknowledged.length * 5);
  assertVerifies(box);
});

test("a full database refuses the request with the cause, and the same broker takes one that fits", async (t) => {
  const box = sandbox(t);
  const { child } = await faultyBroker(box, "no room");
  const writer = writerIn(box);
  assert.match((await writer.send(begin("large", noise(2 ** 20)), LONG_MS)).error, /disk is full/);
  await assertStored(writer, begin("small"));
  assert.deepEqual([callsIn(box.archive), addressOf(box.archive).pid], [["small"], child.pid]);
  assertVerifies(box);
});

test("a disk that refuses a write gives a clear failure, and a later broker carries on", async (t) => {
  const box = sandbox(t);
  const limited = ["-c", 'ulimit -f 1000; exec "$@"', "sh", process.execPath, YARP, "archive", "broker"];
  await ready(spawn("/bin/sh", limited, { env: box.env }));
  const writer = writerIn(box);
  await assertStored(writer, begin("before"));
  const large = begin("large", noise(2 ** 21));
  assert.match((await writer.send(large, LONG_MS)).error, /disk/);
  await box.stopBrokers();
  assert.deepEqual(callsIn(box.archive), ["before"]);
  await assertStored(writer, large);
  assertVerifies(box);
});

test("field report: a foreign lock fails only the requests that cannot wait, and the broker lives", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  await assertStored(writer, begin("before"));
  const { pid } = addressOf(box.archive);
  const foreign = new DatabaseSync(box.archive, { timeout: LONG_MS });
  foreign.exec("BEGIN IMMEDIATE");
  const patient = assertStored(writer, begin("patient"));
  assert.equal((await writer.send(begin("hurried"), 200)).cause, "deadline");
  foreign.close();
  await patient;
  assert.deepEqual([callsIn(box.archive), addressOf(box.archive).pid], [["before", "patient"], pid]);
  assertVerifies(box);
});

test("field report: the log stays bounded under sustained load, and readers read meanwhile", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  const input = noise(150_000);
  let longest = 0;
  for (let round = 1; round <= 30; round++) {
    const writes = Array.from({ length: 8 }, (_, id) =>
      assertStored(writer, begin(`${round}.${id}`, `${round}.${id}${input}`)),
    );
    await Promise.race(writes);
    assert.ok(count(box.archive, "tool_calls") > (round - 1) * 8);
    await Promise.all(writes);
    longest = Math.max(longest, statSync(`${box.archive}-wal`).size);
  }
  assert.ok(
    statSync(box.archive).size > 24 * 2 ** 20 && longest < 16 * 2 ** 20,
    `the log reached ${longest}`,
  );
});

test("a deleted archive is not acknowledged into: the request lands in a new one", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  for (const deleted of [box.archive, `${box.archive}-wal`, dirname(box.archive)]) {
    await assertStored(writer, begin("before"));
    rmSync(deleted, { recursive: true });
    await assertStored(writer, begin(deleted));
    assert.ok(callsIn(box.archive).includes(deleted));
  }
  assertVerifies(box);
});

test("a replaced archive gets the next request, and none of its predecessor's log", async (t) => {
  const [box, other] = [sandbox(t), sandbox(t)];
  await assertStored(writerIn(other), begin("restored"));
  await other.stopBrokers();
  const writer = writerIn(box);
  for (const operation of wholeCall("replaced")) await assertStored(writer, operation);
  renameSync(other.archive, box.archive);
  await assertStored(writer, begin("after"));
  assert.deepEqual(callsIn(box.archive), ["after", "restored"]);
  assertVerifies(box);
});

test("a broker whose home was deleted exits by itself, and makes nothing anew", async (t) => {
  const box = sandbox(t);
  const { exit } = await ready(box.spawn(["archive", "broker"]));
  await assertStored(writerIn(box), begin("a"));
  rmSync(box.home, { recursive: true });
  await exit;
  assert.equal(existsSync(dirname(box.archive)), false);
});

test("a request that is prepared in another process is stored as if it were not", async (t) => {
  const box = sandbox(t);
  const [writer, call] = [writerIn(box), callOperations("a")];
  const text = "é line\n".repeat(1_100_000);
  const fullOutputPath = box.write("output", text);
  for (const operation of [
    call.begin(),
    call.resultBefore({ result: { b: text, a: 1 }, fullOutputPath }),
    call.resultText({ text }),
  ]) {
    await assertStored(writer, operation);
  }
  const digests = query(
    box.archive,
    "SELECT lower(hex(payload_sha256)) FROM snapshots WHERE subject != 'input' ORDER BY subject",
  );
  assert.deepEqual(
    digests.flatMap(Object.values),
    [JSON.stringify({ a: 1, b: text }), text, text].map((it) => hash("sha256", it)),
  );
  assertVerifies(box);
});

test("a preparing process that dies, or is no longer wanted, costs only its own request", async (t) => {
  const [frame, real] = [Buffer.from("{}"), installationAt(ROOT)];
  const missing = prepareInChild({ ...real, root: sandbox(t).home })(
    frame,
    "write",
    new AbortController().signal,
  );
  assert.equal(
    (await missing).refusal.error,
    "cannot prepare a request of 2 bytes: its process ended with 1",
  );
  assert.match((await prepareInChild(real)(frame, "write", AbortSignal.abort())).refusal.error, /aborted/);
});
