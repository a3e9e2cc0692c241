import assert from "node:assert/strict";
import { test } from "node:test";
import { brokerStatus, stopBroker } from "../../src/domain/broker/control.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import { callOperations } from "../support/archive.ts";
import { committed, failAt, rawClient, worldWith } from "./wire.ts";

const begin = (id, atMs) => callOperations(id, atMs).begin();
const write = (world, client, id) => world.await(client.send(begin(id), 2000));

test("the broker outlives its clients by 60 s, then checkpoints, closes and exits", async () => {
  const methods = [];
  const world = worldWith({}, { onStore: (method) => methods.push(method) });
  const { broker } = world;
  const client = rawClient(world);
  await world.pass(100_000);
  client.end.close();
  await world.pass(59_900);
  assert.equal(broker.exit, undefined);
  assert.equal(await world.pass(400), true);
  assert.deepEqual([broker.exit, broker.isListening, broker.holdsLock], [{ cause: undefined }, false, false]);
  assert.deepEqual(methods.slice(-2), ["checkpoint", "close"]);
});

test("a new client cancels the idle exit, and a question about the status does not", async () => {
  for (const [purpose, stays] of [
    ["write", true],
    ["status", false],
  ]) {
    const world = worldWith();
    await world.pass(59_000);
    rawClient(world, { purpose }).end.close();
    await world.pass(30_000);
    assert.equal(world.broker !== undefined, stays);
  }
});

test("a client that meets the idle exit at any moment is served", async () => {
  const brokersUsed = new Set();
  for (let atMs = 249.9; atMs < 250.1; atMs += 0.005) {
    const world = worldWith({ idleMs: 250 });
    await world.pass(atMs);
    assert.equal((await write(world, world.client(), "a")).ok, true);
    brokersUsed.add(world.brokers.length);
  }
  assert.deepEqual([...brokersUsed], [1, 2]);
});

test("on a signal the broker takes no more clients, and finishes what it has admitted", async () => {
  const world = worldWith();
  failAt(world, "begin", new StoreBusy(), () => world.timeline.now < 300);
  const client = rawClient(world).send(begin("admitted")).send(begin("unread"));
  await world.pass();
  world.broker.events.interrupted();
  assert.equal(world.connect(), undefined);
  await world.pass(400);
  assert.deepEqual([client.acks.length, committed(world), world.broker], [1, ["admitted"], undefined]);
});

test("work that cannot finish delays the exit by a second at most, and is replayed", async () => {
  const world = worldWith();
  failAt(world, "begin", new StoreBusy(), () => world.brokers.length === 1);
  const ack = world.client().send(begin("a"), 2000);
  await world.pass();
  world.broker.events.interrupted();
  assert.equal((await world.await(ack)).ok, true);
});

test("a commit to an archive that has gone is not acknowledged", async () => {
  const world = worldWith();
  const client = rawClient(world);
  await world.pass();
  world.broker.isAtPath = false;
  client.send(begin("a"));
  await world.pass();
  assert.deepEqual([client.acks, client.end.isClosed, world.broker], [[], true, undefined]);
});

test("field report: after an upgrade the old broker exits, and only the old session is told to restart", async () => {
  const world = worldWith({}, { version: "1.9.0" });
  const old = world.client({}, "1.9.0");
  await write(world, old, "before");
  world.version = "1.10.0";
  assert.equal((await write(world, world.client({}, "1.10.0"), "new")).ok, true);
  assert.deepEqual(world.brokers[0].exit, { cause: undefined });
  const ack = await write(world, old, "after");
  assert.equal(ack.cause, "version-mismatch");
  assert.match(ack.error, /runs YARP 1.9.0 but the archive broker runs 1.10.0: restart this agent session/);
  assert.deepEqual([committed(world), world.brokers.length], [["before", "new"], 2]);
});

test("after a downgrade a newer broker that nobody uses makes way", async () => {
  const world = worldWith({}, { version: "2.0.0" });
  world.version = "1.0.0";
  assert.equal((await write(world, world.client(), "a")).ok, true);
});

test("a client whose files were replaced gives up, and does not start brokers without end", async () => {
  for (const version of ["0.9.0", "1.1.0"]) {
    const world = worldWith();
    const client = world.client({}, version);
    for (const id of ["a", "b"]) assert.equal((await write(world, client, id)).cause, "version-mismatch");
    assert.equal(world.brokers.length, 3);
  }
});

test("any version can ask for the status or stop the broker, and neither starts one", async () => {
  const world = worldWith();
  rawClient(world);
  const route = world.route({}, "9.0.0");
  assert.deepEqual(await world.await(brokerStatus(route)), { version: "1.0.0", pid: 1, clients: 1 });
  await world.await(stopBroker(route));
  assert.equal(world.broker, undefined);
  for (const visit of [brokerStatus, stopBroker]) assert.equal(await world.await(visit(route)), undefined);
  assert.equal(world.brokers.length, 1);
});

test("asking a broker that hangs fails after 5 s", async () => {
  const world = worldWith();
  world.broker.isDead = true;
  await assert.rejects(world.await(brokerStatus(world.route())), /did not answer within 5 s/);
});

test("keep_days is applied at the first quiet moment, then hourly, and by default never", async () => {
  const world = worldWith();
  const client = rawClient(world).send(begin("old", 1)).send(begin("recent", 1_700_000_000_000));
  await world.pass(1000);
  assert.deepEqual(committed(world), ["old", "recent"]);

  world.keepDays = 30;
  world.broker.kill();
  world.startBroker();
  const busy = rawClient(world);
  for (let turn = 0; turn < 10; turn++) await (busy.send(begin("old", 1)), world.pass(100));
  assert.deepEqual([client.end.isClosed, committed(world)], [true, ["old", "recent"]]);
  await world.pass(500);
  assert.deepEqual(committed(world), ["recent"]);

  busy.send(begin("old too", 1));
  await world.pass(3_590_000);
  assert.deepEqual(committed(world), ["recent", "old too"]);
  await world.pass(11_000);
  assert.deepEqual(committed(world), ["recent"]);
});
