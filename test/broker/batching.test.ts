import assert from "node:assert/strict";
import { test } from "node:test";
import { RequestRejected } from "../../src/domain/archive/rejection.ts";
import { StoreBusy, StoreFailed } from "../../src/ports/archive-store.ts";
import { callOperations } from "../support/archive.ts";
import { committed, failAt, rawClient, worldWith } from "./wire.ts";

const begin = (id, input = id) => callOperations(id).begin({ input });
const sendEach = (world, operations, options) => operations.map((one) => rawClient(world).send(one, options));
const errorsOf = (clients) => clients.map(({ acks }) => (acks[0].ok ? "ok" : acks[0].error));
const full = new StoreFailed("full", "the disk is full");

async function batchSizes(operations, limits) {
  const sizes = [];
  const onStore = (method) => {
    if (method === "begin") sizes.push(0);
    if (method === "savepoint") sizes[sizes.length - 1] += 1;
  };
  const world = worldWith(limits, { onStore });
  sendEach(world, operations);
  await world.pass();
  return sizes;
}

test("a lone request is committed on the next turn, with no wait for company", async () => {
  const world = worldWith();
  const [client] = sendEach(world, [begin("a")]);
  await world.pass(0.1);
  assert.equal(client.acks[0].ok, true);
});

test("requests that arrive together share a commit, at most 32 of them", async () => {
  assert.deepEqual(await batchSizes(Array.from({ length: 70 }, (_, id) => begin(`c${id}`))), [32, 32, 6]);
});

test("a batch holds at most 8 MiB, and a larger request runs alone", async () => {
  const operations = [3, 3, 3, 9, 0].map((mebibytes, id) =>
    begin(`c${id}`, `${id}`.repeat(mebibytes * 2 ** 20)),
  );
  assert.deepEqual(await batchSizes(operations, { inlineRequestBytes: Infinity }), [2, 1, 1, 1]);
});

test("no acknowledgement, good or bad, is written before the commit, and nothing is encoded within it", async () => {
  const steps = [];
  const world = worldWith();
  world.files.set("/output", "text");
  const clients = [rawClient(world), rawClient(world)];
  await world.pass();
  world.onStore = (method) => ["begin", "commit", "checkpoint"].includes(method) && steps.push(method);
  world.onPrepare = () => steps.push("encode");
  world.onWrite = (end) => end.owner === world.broker && steps.push("reply");
  clients[0].send(begin("a"));
  clients[1].send(callOperations("unknown").resultText());
  await world.pass();
  assert.equal(steps.splice(0).join(" "), "encode encode begin commit reply reply checkpoint");
  clients[0].send(callOperations("a").resultBefore({ fullOutputPath: "/output" }));
  await world.pass();
  assert.equal(steps.join(" "), "encode encode begin commit reply checkpoint");
});

for (const [stage, method, use] of [
  ["begin", "begin", 1],
  ["a savepoint's start", "savepoint", 2],
  ["a request's body", "addSnapshots", 2],
  ["a savepoint's release", "release", 2],
  ["the outer commit", "commit", 1],
]) {
  test(`a permanent failure at ${stage} fails the whole batch with its cause, and leaves no row`, async () => {
    const world = worldWith();
    failAt(world, method, full, (count) => count === use);
    const clients = sendEach(world, [begin("a"), begin("b"), begin("c")]);
    await world.pass();
    assert.deepEqual(errorsOf(clients), Array(3).fill("the disk is full"));
    assert.deepEqual([committed(world), world.disk.rows.payloads.size], [[], 0]);
    clients[0].send(begin("a"));
    await world.pass();
    assert.deepEqual(committed(world), ["a"]);
  });

  test(`a busy store at ${stage} is retried, and each request is written once`, async () => {
    const world = worldWith();
    failAt(world, method, new StoreBusy(), (count) => count === use);
    const clients = sendEach(world, [begin("a"), begin("b"), begin("c")]);
    await world.pass();
    assert.deepEqual(
      clients.flatMap(({ acks }) => acks.map(({ ok }) => ok)),
      [true, true, true],
    );
    assert.deepEqual([committed(world), world.disk.commits], [["a", "b", "c"], 1]);
  });
}

test("when the first of two requests with one payload fails after inserting it, the second commits whole", async () => {
  const world = worldWith();
  const calls = [callOperations("a"), callOperations("b")];
  const clients = sendEach(
    world,
    calls.map((call) => call.begin({ input: "same" })),
  );
  await world.pass();
  failAt(world, "setOutcome", new RequestRejected("only the first"));
  calls.forEach((call, at) => clients[at].send(call.finish({ result: "shared", requirePreResult: false })));
  await world.pass();
  assert.deepEqual(
    clients.map(({ acks }) => acks[1].error),
    ["only the first", undefined],
  );
  const { calls: rows, payloads } = world.disk.rows;
  assert.deepEqual(
    [...rows.values()].map(({ snapshots }) => snapshots.length),
    [2, 3],
  );
  assert.deepEqual(
    [...payloads.values()].map(({ body }) => String(body)),
    ['"same"', '"shared"'],
  );
  assert.equal(world.disk.commits, 2);
});

test("a lock that outlasts a request's deadline is named as the cause, and patient requests go on", async () => {
  const world = worldWith();
  failAt(world, "begin", new StoreBusy(), () => world.timeline.now < 3000);
  sendEach(world, [begin("patient")]);
  const ack = await world.await(world.client().send(begin("hurried"), 2000));
  assert.deepEqual(ack, { ok: false, cause: "deadline", error: "another process holds the archive's lock" });
  await world.pass(2000);
  assert.deepEqual(committed(world), ["patient"]);
});

test("a retry does not read a file again, so a change after preparation is not committed", async () => {
  const world = worldWith();
  const call = callOperations("a");
  const [client] = sendEach(world, [call.begin()]);
  await world.pass();
  world.files.set("/output", "as prepared");
  failAt(world, "commit", new StoreBusy(), (count) => count === 1 && world.files.set("/output", "changed"));
  client.send(call.resultBefore({ fullOutputPath: "/output" }));
  await world.pass();
  assert.equal(String([...world.disk.rows.payloads.values()].at(-1).body), "as prepared");
});

test("an unsafe failure is not taken for contention: every client hears it, and the broker exits", async () => {
  const world = worldWith({ batchRequests: 1 });
  const { broker } = world;
  const methods = [];
  world.onStore = (method) => {
    methods.push(method);
    if (method === "commit") throw new StoreFailed("unsafe", `damaged ${"!".repeat(5000)}`);
  };
  const clients = [...sendEach(world, [begin("a"), begin("b")]), rawClient(world)];
  await world.pass();
  for (const { acks, end } of clients) {
    assert.ok(end.isClosed && acks.length === 1 && acks[0].error.length <= 800);
    assert.match(acks[0].error, /^damaged/);
  }
  assert.deepEqual(methods.slice(methods.indexOf("commit")), ["commit", "rollBack", "close"]);
  assert.match(broker.exit.cause.error, /^damaged/);
});

test("a failed rollback stops the broker, and its clients hear the failure that came first", async () => {
  const world = worldWith();
  world.onStore = (method) => {
    if (method === "commit") throw full;
    if (method === "rollBack") throw new StoreFailed("full", "no rollback");
  };
  const clients = sendEach(world, [begin("a")]);
  await world.pass();
  assert.match(errorsOf(clients)[0], /^the disk is full/);
  assert.equal(world.broker, undefined);
});

test("a failed checkpoint shows in the status, and what was committed stays acknowledged", async () => {
  const world = worldWith();
  failAt(world, "checkpoint", full);
  const clients = sendEach(world, [begin("a")]);
  await world.pass();
  const visitor = rawClient(world, { purpose: "status" });
  await world.pass();
  assert.deepEqual([errorsOf(clients), committed(world)], [["ok"], ["a"]]);
  assert.equal(visitor.welcome.status.warning, "a checkpoint failed: the disk is full");
});

test("a long prune returns its exact count, and captures commit between its slices", async () => {
  const world = worldWith();
  for (let id = 1; id <= 1000; id++) world.disk.rows.calls.set(id, { id, finishedAtMs: 1, snapshots: [] });
  const pruner = rawClient(world).send({ operation: "prune_before", beforeMs: 2 });
  await world.timeline.run(100, () => world.disk.commits === 1);
  const ack = await world.await(world.client().send(begin("meanwhile"), 1000));
  assert.deepEqual([ack.ok, pruner.acks], [true, []]);
  await world.pass();
  assert.deepEqual([pruner.acks, committed(world)], [[{ ok: true, deletedCalls: 1000 }], ["meanwhile"]]);
});

test("a prune ends with its current slice when its client goes", async () => {
  const world = worldWith();
  for (let id = 1; id <= 1000; id++) world.disk.rows.calls.set(id, { id, finishedAtMs: 1, snapshots: [] });
  const pruner = rawClient(world).send({ operation: "prune_before", beforeMs: 2 });
  await world.timeline.run(100, () => world.disk.commits === 1);
  pruner.end.close();
  await world.pass();
  assert.equal(world.disk.commits, 1);
});
