import assert from "node:assert/strict";
import { test } from "node:test";
import { SourceOrder } from "../../src/domain/broker/source-order.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import { callOperations } from "../support/archive.ts";
import { committed, failAt, rawClient, requestBytes, worldWith } from "./wire.ts";

const begin = (id, chars = 0) => callOperations(id).begin({ input: id.padEnd(chars) });
const LARGE = { smallRequestBytes: 1000, admittedBytes: 10_000 };

/** Keeps admitted requests in the broker until `release`. `admitted` counts those that reach preparation. */
function hold(world) {
  const gate = { isHeld: true, admitted: 0, release: () => ((gate.isHeld = false), world.pass(200)) };
  failAt(world, "begin", new StoreBusy(), () => gate.isHeld);
  world.onPrepare = () => (gate.admitted += 1);
  return gate;
}

test("at most 256 requests are admitted, and the rest follow when there is room", async () => {
  const world = worldWith();
  const gate = hold(world);
  const clients = Array.from({ length: 300 }, (_, id) => rawClient(world).send(begin(`c${id}`)));
  await world.pass();
  assert.equal(gate.admitted, 256);
  await gate.release();
  assert.ok(clients.every(({ acks }) => acks[0].ok));
});

test("a client has one request admitted, and is not read meanwhile, so memory stays flat", async () => {
  const world = worldWith();
  const gate = hold(world);
  const client = rawClient(world);
  for (let id = 0; id < 50; id++) client.send(begin(`c${id}`));
  await world.pass();
  assert.equal(gate.admitted, 1);
  assert.equal(client.end.other.unread.length, 48);
  await gate.release();
  assert.equal(client.acks.filter(({ ok }) => ok).length, 50);
});

test("large requests wait for bytes in order of arrival, and small ones pass them", async () => {
  const world = worldWith(LARGE);
  const gate = hold(world);
  for (const operation of [
    begin("first", 3000),
    begin("big", 4000),
    begin("would fit", 1000),
    begin("small"),
  ]) {
    rawClient(world).send(operation);
    await world.pass();
  }
  assert.equal(gate.admitted, 2);
  await gate.release();
  assert.deepEqual(committed(world), ["first", "small", "big", "would fit"]);
});

test("clients are served round robin, and a flood starves nobody", async () => {
  const world = worldWith({ admittedRequests: 1 });
  const gate = hold(world);
  for (const [name, requests] of Object.entries({ a: 5, b: 2, c: 2 })) {
    const client = rawClient(world);
    for (let turn = 0; turn < requests; turn++) client.send(begin(name + turn));
  }
  await world.pass();
  await gate.release();
  assert.deepEqual(committed(world), ["a0", "b0", "c0", "a1", "b1", "c1", "a2", "a3", "a4"]);
});

test("a client that stalls within a small frame holds no place", async () => {
  const world = worldWith({ admittedRequests: 1 });
  const bytes = requestBytes(begin("slow"), 1);
  const slow = rawClient(world).write(bytes.subarray(0, -10));
  await world.pass();
  rawClient(world).send(begin("other"));
  await world.pass();
  slow.write(bytes.subarray(-10));
  await world.pass();
  assert.deepEqual(committed(world), ["other", "slow"]);
});

test("a client that stalls within a large frame is dropped only once another needs its room", async () => {
  const world = worldWith(LARGE);
  const stalled = rawClient(world).write(requestBytes(begin("stalled", 4000), 1).subarray(0, -10));
  rawClient(world).send(begin("small"));
  await world.pass(5000);
  assert.equal(stalled.end.isClosed, false);
  rawClient(world).send(begin("large", 4000));
  await world.pass(600);
  assert.deepEqual(committed(world), ["small", "large"]);
  assert.equal(stalled.end.isClosed, true);
});

test("a large frame that keeps arriving keeps its room", async () => {
  const world = worldWith(LARGE);
  const bytes = requestBytes(begin("steady", 4000), 1);
  const steady = rawClient(world).write(bytes.subarray(0, 1000));
  await world.pass();
  rawClient(world).send(begin("next", 4000));
  for (let at = 1000; at < bytes.length; at += 1000) {
    await world.pass(200);
    steady.write(bytes.subarray(at, at + 1000));
  }
  await world.pass();
  assert.deepEqual(committed(world), ["steady", "next"]);
});

test("a request whose deadline passes in the queue is refused, and is not written later", async () => {
  const world = worldWith({ admittedRequests: 1 });
  const gate = hold(world);
  rawClient(world).send(begin("ahead"));
  const late = rawClient(world).send(begin("late"), { deadlineMs: 100 });
  await world.pass(500);
  await gate.release();
  assert.equal(late.acks[0].cause, "deadline");
  assert.deepEqual(committed(world), ["ahead"]);
});

test("a disconnect withdraws a request that is waiting or queued, and frees its room", async () => {
  const world = worldWith({ admittedRequests: 1 });
  const gate = hold(world);
  const clients = ["queued", "waiting", "stays"].map((id) => rawClient(world).send(begin(id)));
  await world.pass();
  for (const { end } of clients.slice(0, 2)) end.close();
  await world.pass();
  await gate.release();
  assert.deepEqual(committed(world), ["stays"]);
});

test("a client past the limit of connections is told so", async () => {
  const world = worldWith({ clients: 2 });
  const clients = [rawClient(world), rawClient(world), rawClient(world)];
  await world.pass();
  assert.deepEqual(
    clients.map(({ welcome }) => welcome.acknowledgement.error),
    [undefined, undefined, "the archive broker already has 2 connections"],
  );
});

test("finish_call cannot pass the stream capture of its call, even from another client", async () => {
  const world = worldWith({}, { readMs: () => 100 });
  world.files.set("/spool", "out");
  const call = callOperations("c");
  const spool = { path: "/spool", device: "1", inode: "1", bytes: 3 };
  const host = rawClient(world)
    .send(call.begin({ call: { requiresStreams: true } }))
    .send(call.resultBefore());
  await world.pass();
  rawClient(world).send(call.passthrough({ stdout: spool, stderr: spool }));
  await world.pass();
  host.send(call.finish());
  rawClient(world).send(begin("other"));
  await world.pass();
  assert.deepEqual([host.acks.length, committed(world)], [2, ["c", "other"]]);
  await world.pass(500);
  assert.deepEqual(host.acks[2], { ok: true });
});

test("a source's sequence may repeat, but not go back or change its operation", async () => {
  const world = worldWith();
  const call = callOperations("c");
  const client = rawClient(world)
    .send(call.begin(), { sequence: 5 })
    .send(call.begin(), { sequence: 5 })
    .send(call.resultText(), { sequence: 5 })
    .send(call.resultText(), { sequence: 4 })
    .send(begin("another call"), { sequence: 3 });
  await world.pass();
  assert.deepEqual(
    client.acks.map(({ error }) => error),
    [
      undefined,
      undefined,
      "the sequence number was already used for another operation",
      "a later request for this call has already arrived",
      undefined,
    ],
  );
});

test("the sequence cache holds at most 4,096 keys, none of them long or of a finished call", () => {
  const order = new SourceOrder(worldWith().limits.rememberedSources, (job) => job.finish({ ok: true }));
  let sequence = 0;
  const add = (operation) => order.add({ operation, source: "s", sequence: ++sequence, finish() {} });
  for (const last of ["finish", "update"]) {
    add(begin(last));
    assert.equal(order.rememberedSources, 1);
    add(callOperations(last)[last]());
    assert.equal(order.rememberedSources, 0);
  }
  add(begin("long".repeat(1000)));
  assert.equal(order.rememberedSources, 0);
  for (let id = 0; id < 5000; id++) add(begin(`c${id}`));
  assert.equal(order.rememberedSources, 4096);
});

test("once a source is forgotten, the archive's own checks refuse its stale request", async () => {
  const world = worldWith({ rememberedSources: 1 });
  const call = callOperations("c");
  const client = rawClient(world).send(call.begin()).send(call.resultBefore()).send(call.finish());
  client.send(begin("other")).send(call.stage(), { sequence: 2 });
  await world.pass();
  assert.match(client.acks[4].error, /already finished/);
});

test("a very large request is prepared apart, while others are served", async () => {
  const world = worldWith({ inlineRequestBytes: 1000 }, { readMs: () => 5000 });
  const large = rawClient(world).send(begin("large", 1000));
  const invalid = rawClient(world).send({ ...begin("invalid", 1000), extra: 1 });
  await world.pass();
  rawClient(world).send(begin("small"));
  await world.pass();
  assert.deepEqual(committed(world), ["small"]);
  await world.pass(5000);
  assert.deepEqual([large.acks[0].ok, invalid.acks[0].error], [true, "invalid request: unknown key extra"]);
  assert.equal([...world.disk.rows.payloads.values()].at(-1).rawBytes, 1002);
});
