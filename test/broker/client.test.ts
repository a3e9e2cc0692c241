import assert from "node:assert/strict";
import { test } from "node:test";
import { replayPolicyOf } from "../../src/domain/archive/replay-policy.ts";
import { encodeFrame } from "../../src/domain/broker/frames.ts";
import { schema } from "../../src/domain/broker/request.schema.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import { callOperations } from "../support/archive.ts";
import { committed, failAt, worldWith } from "./wire.ts";

const spool = { path: "/spool", device: "1", inode: "2", bytes: 3 };
const streams = { stdout: spool, stderr: spool };
const prune = { operation: "prune_before", beforeMs: 5000 };

/** Each request that a client puts on the wire: its envelope, and its body as text. */
function tap(world) {
  const sent = [];
  world.onWrite = (end, bytes) => {
    const length = bytes.readUInt32BE(4);
    if (end.owner.kill || bytes.length === 8 + length) return;
    sent.push({ ...JSON.parse(bytes.subarray(8, 8 + length)), body: bytes.toString("utf8", 16 + length) });
  };
  return sent;
}

/** Kills the broker between its next commit and the acknowledgement. Gives the rows as they then are. */
function loseNextAck(world, alsoThen = () => {}) {
  const lost = {};
  const before = world.disk.commits;
  world.onStore = (method, process) => {
    if (method !== "isAtPath" || world.disk.commits === before || lost.rows) return;
    lost.rows = structuredClone(world.disk.rows);
    alsoThen();
    process.kill();
  };
  return lost;
}

test("prune is the only operation on the wire that is not replayed", () => {
  const names = schema.oneOf.map(({ properties }) => properties.operation.const);
  assert.deepEqual(
    names.filter((operation) => replayPolicyOf({ operation }) !== "SafeReplay"),
    ["prune_before"],
  );
});

test("each capture survives the loss of its acknowledgement, with the same identity, deadline and rows", async () => {
  const world = worldWith();
  world.files.set("/spool", "out");
  const [a, b] = [callOperations("a"), callOperations("b")];
  const operations = [
    [
      a.begin(),
      a.streams(streams),
      a.resultBefore({ fullOutputPath: "/spool" }),
      a.resultText(),
      a.stage(),
      a.update(),
    ],
    [b.begin(), b.passthrough(streams), b.resultBefore(), b.finish()],
  ].flat();
  const client = world.client();
  for (const operation of operations) {
    const [sent, lost] = [tap(world), loseNextAck(world)];
    assert.equal((await world.await(client.send(operation, 2000))).ok, true);
    const [first, second] = sent;
    assert.deepEqual([sent.length, second.sequence, second.body], [2, first.sequence, first.body]);
    assert.ok(second.deadlineMs <= first.deadlineMs - world.startMs());
    assert.deepEqual(structuredClone(world.disk.rows), lost.rows);
  }
});

test("a fullOutputPath that changes after an unacknowledged commit makes the replay a conflict", async () => {
  const world = worldWith();
  const [call, client] = [callOperations("a"), world.client()];
  await world.await(client.send(call.begin(), 2000));
  world.files.set("/output", "first");
  loseNextAck(world, () => world.files.set("/output", "other"));
  const ack = await world.await(client.send(call.resultBefore({ fullOutputPath: "/output" }), 2000));
  assert.equal(ack.cause, "rejected");
  assert.match(ack.error, /^conflict: .*source_output/);
});

test("reconnecting does not reset the deadline", async () => {
  const world = worldWith({}, { onStore: (method, process) => method === "commit" && process.kill() });
  const ack = await world.await(world.client().send(callOperations("a").begin(), 2000));
  assert.deepEqual([ack.cause, Math.round(world.timeline.now)], ["deadline", 2000]);
  assert.ok(world.brokers.length > 100);
});

test("a rejection is final, and is not sent again", async () => {
  const world = worldWith();
  const sent = tap(world);
  const ack = await world.await(world.client().send(callOperations("unknown").finish(), 2000));
  await world.pass(3000);
  assert.deepEqual([ack.cause, sent.length], ["rejected", 1]);
});

test("a prune whose acknowledgement is lost is sent once, and says what to inspect", async () => {
  const world = worldWith();
  const sent = tap(world);
  world.onStore = (method, process) => method === "isAtPath" && process.kill();
  const ack = await world.await(world.client().send(prune, 2000));
  await world.pass(3000);
  assert.deepEqual([ack.cause, sent.length], ["unknown-outcome", 1]);
  assert.match(ack.error, /check `yarp archive stats` before you prune again/);
  assert.doesNotMatch(ack.error, /5000/);
});

test("a prune that outlasts its deadline has an unknown outcome too", async () => {
  const world = worldWith();
  failAt(world, "begin", new StoreBusy(), () => true);
  assert.equal((await world.await(world.client().send(prune, 2000))).cause, "unknown-outcome");
});

test("slow captures of many calls do not hold up the next call's start", async () => {
  const world = worldWith({}, { readMs: () => 10_000 });
  world.files.set("/output", "huge");
  const client = world.client();
  const slow = Array.from({ length: 20 }, (_, id) => callOperations(`c${id}`)).flatMap((call) =>
    [call.begin(), call.resultBefore({ fullOutputPath: "/output" }), call.finish()].map((one) =>
      client.send(one, 90_000),
    ),
  );
  await world.pass(100);
  assert.equal((await world.await(client.send(callOperations("next").begin(), 5))).ok, true);
  assert.ok((await world.await(Promise.all(slow))).every(({ ok }) => ok));
  assert.ok(world.broker.ends.length <= 8);
});

test("a request that expires behind another of its call lets the next go ahead", async () => {
  const world = worldWith();
  failAt(world, "begin", new StoreBusy(), () => world.timeline.now < 500);
  const [call, client] = [callOperations("a"), world.client()];
  const sends = [
    client.send(call.begin(), 2000),
    client.send(call.resultText(), 100),
    client.send(call.resultBefore(), 2000),
  ];
  const acks = await world.await(Promise.all(sends));
  assert.deepEqual(
    acks.map(({ cause }) => cause),
    [undefined, "deadline", undefined],
  );
});

test("an operation that has no JSON is refused, without a throw or the names of its fields", async () => {
  const world = worldWith();
  const cyclic = { SECRET: {} };
  cyclic.SECRET.back = cyclic;
  for (const input of [cyclic, { size: 1n }]) {
    const ack = await world.await(world.client().send(callOperations("a").begin({ input }), 2000));
    assert.equal(ack.cause, "rejected");
    assert.doesNotMatch(ack.error, /SECRET/);
  }
});

test("an operation may be changed once it has been handed over", async () => {
  const world = worldWith();
  const input = { command: "as sent" };
  const ack = world.client().send(callOperations("a").begin({ input }), 2000);
  input.command = "later";
  await world.await(ack);
  assert.equal(String([...world.disk.rows.payloads.values()][0].body), '{"command":"as sent"}');
});

test("a reply that is not the protocol's is a failure, never a success", async () => {
  const world = worldWith();
  const client = world.client();
  await world.await(client.send(callOperations("a").begin(), 2000));
  const ack = client.send(callOperations("b").begin(), 2000);
  world.broker.ends[0].write([encodeFrame('{"ok":true}')]);
  assert.match((await world.await(ack)).error, /invalid reply from the archive broker/);
});

test("close waits for what was sent, and then leaves no connection or timer", async () => {
  const world = worldWith({ idleMs: 0 });
  const client = world.client();
  for (const id of ["a", "b"]) void client.send(callOperations(id).begin(), 2000);
  await world.await(client.close());
  assert.deepEqual(committed(world), ["a", "b"]);
  assert.equal(await world.pass(1000), true);
});

test("a client holds its process for just as long as a request is unanswered", async () => {
  const world = worldWith();
  const client = world.client();
  for (const id of ["a", "b"]) {
    assert.equal(world.heldProcesses.size, 0);
    const sent = client.send(callOperations(id).begin(), 2000);
    assert.equal(world.heldProcesses.size, 1);
    await world.await(sent);
  }
  assert.equal(world.heldProcesses.size, 0);
});

test("warming up starts the broker before any request", async () => {
  const world = worldWith();
  world.broker.kill();
  const client = world.client();
  client.warmUp();
  await world.pass(100);
  assert.equal((await world.await(client.send(callOperations("a").begin(), 1))).ok, true);
});

test("a slow start is waited for, but for no more than 5 s", async () => {
  for (const [startMs, error] of [
    [4900, undefined],
    [5100, "the archive broker did not answer within 5 s"],
  ]) {
    const world = worldWith({}, { startMs: () => startMs });
    world.broker.kill();
    assert.equal((await world.await(world.client().send(callOperations("a").begin(), 30_000))).error, error);
  }
});
