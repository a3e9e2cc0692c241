import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { encodeFrame, frameHeader } from "../../src/domain/broker/frames.ts";
import { MAX_FRAME_BYTES } from "../../src/domain/broker/limits.ts";
import { schema } from "../../src/domain/broker/request.schema.ts";
import { decodeRequest } from "../../src/domain/broker/requests.ts";
import { callOperations } from "../support/archive.ts";
import { ROOT } from "../support/sandbox.ts";
import { ingestFrame } from "./support.ts";
import { committed, jsonFrame, rawClient, requestBytes, worldWith } from "./wire.ts";

const [a, b, c] = ["a", "b", "c"].map((id) => callOperations(id));
const spool = { path: "/spool", device: "1", inode: "2", bytes: 3 };
const streams = { stdout: spool, stderr: spool };
const refusalOf = (operation, purpose = "ingest") =>
  decodeRequest(ingestFrame(operation).subarray(8), purpose).refusal?.error;

test("every operation goes to the broker, and its acknowledgement comes back", async () => {
  const world = worldWith();
  world.files.set("/spool", "out");
  const client = world.client();
  const archiveRef = `yr_${"1".padStart(32, "0")}`;
  const exchanges = [
    [a.begin({ inputAfter: { command: "changed" } }), { archiveRef }],
    [a.streams({ ...streams, shown: { stdout: "o" } }), {}],
    [a.resultBefore(), {}],
    [a.resultText(), { archiveRef }],
    [a.stage(), {}],
    [a.update(), {}],
    [b.begin(), { archiveRef: archiveRef.replace(/1$/, "2") }],
    [b.passthrough({ ...streams, stdout: { ...spool, bytes: 2 ** 31 } }), { streamsSkipped: true }],
    [b.finish({ requirePreResult: false }), {}],
    [{ operation: "forget", archiveRefs: [archiveRef] }, { deletedCalls: 1 }],
    [{ operation: "prune_before", beforeMs: 5000 }, { deletedCalls: 1 }],
  ];
  for (const [operation, receipt] of exchanges) {
    assert.deepEqual(await world.await(client.send(operation, 1000)), { ok: true, ...receipt });
  }
  assert.deepEqual(
    new Set(exchanges.map(([{ operation }]) => operation)),
    new Set(schema.oneOf.map(({ properties }) => properties.operation.const)),
  );
});

test("an invalid request is refused by the name of its field, with none of its values", () => {
  const cases = [
    [a.begin({ operation: "SECRET" }), "unknown operation"],
    [a.begin({ extra: "SECRET" }), "unknown key extra"],
    [a.begin({ inputAfter: undefined }), "inputAfter is missing"],
    [a.begin({ call: { toolName: undefined } }), "call.toolName is missing"],
    [a.begin({ schemaVersion: 2 }), "schemaVersion must be 1"],
    [a.begin({ capturedAtMs: 1.5 }), "capturedAtMs must be integer"],
    [a.begin({ requestId: -1 }), "requestId must be >= 0"],
    [
      a.resultText({ sourceCompleteness: "SECRET" }),
      "sourceCompleteness must be complete or incomplete or unknown",
    ],
    [a.finish({ session: "SECRET" }), "session must be object"],
  ];
  for (const [operation, fault] of cases) assert.equal(refusalOf(operation), `invalid request: ${fault}`);
  assert.ok(refusalOf(a.begin({ ["x".repeat(1e6)]: 1 })).length < 100);
});

test("unknown fields in a session or a call are ignored, as 0.2.1 did", () => {
  assert.equal(
    refusalOf(a.begin({ call: { extra: 1 }, session: { ...a.key.session, extra: 1 } })),
    undefined,
  );
});

test("an ingest client cannot prune, forget or name a spool", () => {
  const operations = [
    { operation: "prune_before", beforeMs: 1 },
    { operation: "forget", archiveRefs: [] },
    a.passthrough(streams),
  ];
  for (const operation of operations) {
    assert.equal(refusalOf(operation, "ingest"), "invalid request: unknown operation");
    assert.equal(refusalOf(operation, "write"), undefined);
  }
});

test("a handshake of another schema, archive or shape is refused", async () => {
  const world = worldWith();
  const cases = [
    [{ schema: "yarp.archive-broker.v2" }, /schema must be yarp.archive-broker.v1/],
    [{ archive: "/other" }, /serves another archive/],
    [{ source: "" }, /source must match/],
    [{ extra: 1 }, /unknown key extra/],
  ];
  for (const [hello, reason] of cases) {
    const client = rawClient(world, hello).send(a.begin());
    await world.pass();
    assert.match(client.welcome.acknowledgement.error, reason);
    assert.ok(client.end.isClosed);
  }
  assert.deepEqual(committed(world), []);
});

test("a bad envelope, or an empty or oversized frame, ends its own connection with the reason", async () => {
  const world = worldWith();
  const envelope = jsonFrame({ sequence: 1, deadlineMs: 1000 });
  const cases = [
    [jsonFrame({ sequence: 0, deadlineMs: 1000 }), /sequence must be >= 1/],
    [jsonFrame({ sequence: 1 }), /deadlineMs is missing/],
    [encodeFrame("{"), /not valid JSON/],
    [frameHeader(20_000), /1 to 16384 bytes/],
    [Buffer.concat([envelope, frameHeader(0)]), /1 to 268435456 bytes, not 0/],
    [Buffer.concat([envelope, frameHeader(MAX_FRAME_BYTES + 1)]), /not 268435457/],
  ];
  const bystander = rawClient(world);
  for (const [bytes, reason] of cases) {
    const client = rawClient(world).write(bytes);
    await world.pass();
    assert.match(client.acks[0].error, reason);
    assert.ok(client.end.isClosed);
  }
  bystander.send(a.begin());
  await world.pass();
  assert.equal(bystander.acks[0].ok, true);
});

test("a truncated request stores nothing", async () => {
  const world = worldWith();
  rawClient(world).write(requestBytes(a.begin(), 1).subarray(0, -1)).end.close();
  await world.pass();
  assert.deepEqual(committed(world), []);
});

test("no damage to a client's bytes stops the broker or keeps room from the next client", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }),
      async (edits) => {
        const world = worldWith({ admittedRequests: 1 });
        const bytes = Buffer.concat([requestBytes(b.begin(), 1), requestBytes(b.resultText(), 2)]);
        for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
        rawClient(world).write(bytes);
        const next = rawClient(world).send(c.begin());
        await world.pass(1000);
        assert.equal(next.acks[0]?.ok, true);
      },
    ),
    { seed: 7, numRuns: 200 },
  ));

test("the broker's source holds no host's names", () => {
  for (const folder of ["src/domain/broker", "src/adapters/socket"].map((path) => join(ROOT, path))) {
    for (const file of readdirSync(folder)) {
      const hostName = /\b(pi|claude|opencode|tool_result|tool_execution_\w+|message_end)\b/i;
      assert.doesNotMatch(readFileSync(join(folder, file), "utf8"), hostName, file);
    }
  }
});
