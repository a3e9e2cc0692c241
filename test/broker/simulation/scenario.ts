// One seed: clients that make tool calls while faults strike, and the promises that must hold throughout.
import assert from "node:assert/strict";
import { RequestRejected } from "../../../src/domain/archive/rejection.ts";
import { StoreBusy, StoreFailed } from "../../../src/ports/archive-store.ts";
import { callOperations } from "../../support/archive.ts";
import { seededRandom, World } from "./world.ts";

const STORM_MS = 400;
const PATIENT_MS = 20_000;
const SMALL_BYTES = 600;
/** A request in the middle of a round may see another connection served at its end, and in the next. */
const MOST_TURNS_LOST = 2;

export async function simulate(seed, domain) {
  const random = seededRandom(seed);
  const world = new World(domain);
  const pick = (...choices) => choices[random.below(choices.length)];
  // Each seed has its own mix, so that no kind of fault is always hidden by another.
  const rate = () => pick(0, 0, 0.005, 0.05);
  const rates = {
    kill: rate() / 3,
    cut: rate(),
    busy: rate() * 4,
    lag: rate(),
    reject: rate(),
    full: pick(0, 0, 0, 0.01),
  };
  const strikes = (kind) => world.timeline.now < STORM_MS && random.chance(rates[kind]);
  const run = { world, random, pick, strikes, requests: [], faults: [], storeFailures: 0 };
  world.limits = {
    ...world.limits,
    admittedRequests: pick(1, 2, 256),
    smallRequestBytes: SMALL_BYTES,
    admittedBytes: pick(3000, 2 ** 20),
    inlineRequestBytes: pick(SMALL_BYTES, 2 ** 23),
    rememberedSources: pick(1, 4096),
    batchRequests: pick(1, 3, 32),
    batchBytes: pick(500, 2 ** 23),
    idleMs: pick(0, 500),
  };
  injectFaults(run);
  watchWire(run);

  const clients = Array.from({ length: 1 + random.below(4) }, (_, id) => runClient(run, id));
  await world.await(Promise.all(clients));
  const isAtRest = await world.timeline.run(PATIENT_MS);
  if (run.faults.length > 0) throw run.faults[0];
  assert.ok(isAtRest && !world.broker, "left running: a broker or a timer outlived its clients");
  assert.equal(world.heldProcesses.size, 0, "left running: a client still holds its process");
  checkOutcomes(run);
  return run;
}

function injectFaults(run) {
  const { world, random, pick, strikes } = run;
  world.latency = () => random.next() * (strikes("lag") ? 300 : 0.3);
  world.startMs = () => 1 + random.below(40);
  world.readMs = () => pick(0.1, 5, 80);
  world.split = (bytes) => {
    const at = random.chance(0.3) ? 1 + random.below(bytes.length - 1) : 0;
    return at > 0 ? [bytes.subarray(0, at), bytes.subarray(at)] : [bytes];
  };
  world.onPrepare = (process) => strikes("kill") && process.kill();
  world.onStore = (method, process) => {
    if (strikes("kill")) return process.kill();
    if (["begin", "commit", "addSnapshots"].includes(method) && strikes("busy")) throw new StoreBusy();
    // A fault of one request alone, after it has written a row.
    if (method === "addSnapshots" && strikes("reject")) throw new RequestRejected("injected");
    if (!["isAtPath", "rollBack", "close"].includes(method) && strikes("full")) {
      run.storeFailures += 1;
      throw new StoreFailed(pick("full", "unsafe"), "the disk failed");
    }
  };
  if (random.chance(0.2)) world.timeline.add(random.below(100), () => world.broker?.events.interrupted());
}

async function runClient(run, id) {
  const { world, random, pick } = run;
  const owner = { requests: [] };
  const client = world.client(owner);
  const pause = (delayMs) => new Promise((resolve) => world.timeline.add(delayMs, resolve));
  const send = (operation, earlier, isDoomed = false) => {
    const deadlineMs = random.chance(0.05) ? pick(1, 30, 200) : PATIENT_MS;
    const request = { operation, earlier, isDoomed, deadlineMs, sentAt: world.timeline.now, sends: 0 };
    owner.requests.push(request);
    run.requests.push(request);
    request.done = client.send(operation, deadlineMs).then((ack) => {
      Object.assign(request, { ack, answeredAt: world.timeline.now });
    });
    return request;
  };
  const calls = Array.from({ length: 1 + random.below(3) }, async (_, index) => {
    await pause(pick(0, 0, 3, 300));
    const sent = [];
    for (const { operation, isDoomed } of stepsOfCall(run, id, index)) {
      const request = send(operation, [...sent], isDoomed);
      if (!isDoomed) sent.push(request);
      if (random.chance(0.3)) await request.done;
    }
  });
  if (random.chance(0.15)) send({ operation: "prune_before", beforeMs: 0 }, []);
  await Promise.all(calls);
  await client.close();
  assert.ok(
    await Promise.resolve().then(() => owner.requests.every(({ ack }) => ack)),
    "starved: close did not wait for every request",
  );
}

function stepsOfCall({ world, random, pick }, client, index) {
  const session = { agent: "sim", account: "dev", sourceSessionId: `s${client % 2}` };
  const call = callOperations(`c${client}.${index}`, 1000, session);
  // Results are often the same, so that requests in one batch share a payload.
  const result = pick("same", "same", `own ${client}.${index}`, "large ".repeat(250));
  const fullOutputPath = random.chance(0.3) ? `/output/${client}.${index}` : undefined;
  world.files.set(fullOutputPath, "full output");
  const steps = [
    call.begin(),
    call.resultBefore({ result, fullOutputPath }),
    ...(random.chance(0.3) ? [call.resultText()] : []),
    ...(random.chance(0.5)
      ? [call.stage({ result }), call.update({ result: "final" })]
      : [call.finish({ result })]),
  ].map((operation) => ({ operation }));
  const doomed = {
    operation: call.resultText({ sourceCallId: `unknown ${client}.${index}` }),
    isDoomed: true,
  };
  if (random.chance(0.3)) steps.splice(1, 0, doomed);
  return steps;
}

const rowOf = ({ world }, { call, sourceCallId = call?.sourceCallId }) =>
  [...world.disk.rows.calls.values()].filter((row) => row.sourceCallId === sourceCallId);

function isOnDisk(run, operation) {
  if (operation.operation === "prune_before") return true;
  const [row] = rowOf(run, operation);
  const has = (subject, stage) => row?.snapshots.some((it) => it.subject === subject && it.stage === stage);
  return {
    begin_call: has("input", "before") && has("input", "after"),
    result_before: has("result", "before") && (!operation.fullOutputPath || has("source_output", "before")),
    result_text: has("result_text", "before"),
    stage_result: has("result", "after"),
    update_final_result: row?.status === "finished",
    finish_call: row?.status === "finished",
  }[operation.operation];
}

/** Checks what only the wire shows. A throw here would be the product's to catch, so faults are kept. */
function watchWire(run) {
  const { world, strikes } = run;
  const check = (holds, message) => holds || run.faults.push(new assert.AssertionError({ message }));
  const firstFrame = (bytes) => JSON.parse(bytes.toString("utf8", 8, 8 + bytes.readUInt32BE(4)));
  const waiting = new Map();

  function clientWrote(end, bytes) {
    const { sequence, deadlineMs } = firstFrame(bytes);
    const request = end.owner.requests[sequence - 1];
    if (request === undefined) return;
    request.sends += 1;
    const left = request.sentAt + request.deadlineMs - world.timeline.now;
    check(
      deadlineMs <= Math.max(left, 0) + 1,
      "deadline reset: a request was sent with more time than it has",
    );
    check(
      request.operation.operation !== "prune_before" || request.sends === 1,
      "doubled: a prune was sent twice",
    );
    // Others may rightly pass a request that is large, reads a file, or waits behind its own first try.
    const isPlain = bytes.length <= SMALL_BYTES && !request.operation.fullOutputPath && request.sends === 1;
    const isFirstInLine =
      request.operation.session && request.earlier.every(({ sends, ack }) => sends === 1 && ack?.ok);
    if (isPlain && isFirstInLine) waiting.set(end.other, { unread: bytes.length, passedBy: new Map() });
  }

  function brokerWrote(end, bytes) {
    const { sequence, acknowledgement } = firstFrame(bytes);
    if (sequence === undefined) return;
    waiting.delete(end);
    if (!acknowledgement.ok) return;
    const { operation } = end.other.owner.requests[sequence - 1];
    check(isOnDisk(run, operation), `acknowledged before its commit: ${operation.operation}`);
    for (const [other, { unread, passedBy }] of waiting) {
      if (unread > 0 || other.isClosed) continue;
      passedBy.set(end, (passedBy.get(end) ?? 0) + 1);
      check(passedBy.get(end) <= MOST_TURNS_LOST, "starved: one connection was served again and again");
    }
  }

  world.onWrite = (end, bytes) => {
    if (end.owner.requests) clientWrote(end, bytes);
    else brokerWrote(end, bytes);
    if (strikes("cut")) end.cut();
  };
  world.onRead = (end, chunk) => {
    if (waiting.has(end)) waiting.get(end).unread -= chunk.length;
    if (strikes("kill")) world.broker?.kill();
    if (strikes("cut")) world.timeline.add(0.02, () => end.cut());
  };
}

function checkOutcomes(run) {
  for (const { operation, earlier, isDoomed, deadlineMs, sentAt, answeredAt, ack } of run.requests) {
    const name = `${operation.operation}: ${ack.error}`;
    assert.ok(answeredAt <= sentAt + deadlineMs + 1, `starved: answered after its deadline: ${name}`);
    if (ack.ok) {
      assert.ok(!isDoomed, `order broken: a request for an unknown call succeeded`);
      assert.ok(isOnDisk(run, operation), `lost: ${name}`);
      if (ack.archiveRef)
        assert.equal(ack.archiveRef, rowOf(run, operation)[0].archiveRef, "lost: a reference");
    } else if (ack.cause === "rejected") {
      assert.ok(
        isDoomed || ack.error === "injected" || earlier.some((it) => !it.ack.ok),
        `order broken: ${name}`,
      );
    } else if (ack.cause === "unknown-outcome") {
      assert.equal(operation.operation, "prune_before", `not replayed: ${name}`);
    } else {
      const hasExcuse = ack.cause === "deadline" ? deadlineMs < PATIENT_MS : run.storeFailures > 0;
      assert.ok(hasExcuse, `starved: ${name}`);
    }
  }
  const calls = [...run.world.disk.rows.calls.values()];
  const places = calls.flatMap((call) =>
    call.snapshots.map((it) => `${call.sourceCallId} ${it.subject}/${it.stage}`),
  );
  assert.equal(new Set(places).size, places.length, "doubled: a snapshot");
  assert.ok(
    calls.every((call) => call.snapshots.length >= 2),
    "lost: half of a request was committed",
  );
  const used = calls.flatMap((call) =>
    call.snapshots.map((it) => Buffer.from(it.payload.sha256).toString("hex")),
  );
  assert.deepEqual(
    new Set(used),
    new Set(run.world.disk.rows.payloads.keys()),
    "lost: payloads do not match",
  );
}
