import assert from "node:assert/strict";
import { existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { encodeFrame, frameHeader } from "../../src/domain/broker/frames.ts";
import { callOperations, wholeCall } from "../support/archive.ts";
import { sandbox } from "../support/sandbox.ts";
import { assertVerifies, bridgeIn, count, ingestFrame, query } from "./support.ts";

const [a, b] = [callOperations("a"), callOperations("b")];

function ingest(box, frames) {
  const { status, stdout, stderr } = box.yarp(["archive", "ingest"], { input: Buffer.concat(frames) });
  return {
    status,
    stderr,
    lines: stdout
      .replaceAll(/yr_[0-9a-f]{32}/g, "REF")
      .split("\n")
      .slice(0, -1),
  };
}

test("0.2.1's six operations get its acknowledgements, in order", (t) => {
  const box = sandbox(t);
  const operations = [
    a.begin({ call: { provider: null, model: "m", workingDirectory: "/w" } }),
    a.resultBefore({ fullOutputPath: null }),
    a.resultText(),
    a.stage(),
    a.update(),
    b.begin(),
    b.finish({ requirePreResult: false }),
    b.finish({ requirePreResult: false, isError: true }),
  ];
  assert.deepEqual(ingest(box, operations.map(ingestFrame)), {
    status: 0,
    stderr: "",
    lines: [
      '{"requestId":0,"ok":true,"archiveRef":"REF"}',
      '{"requestId":1,"ok":true}',
      '{"requestId":2,"ok":true,"archiveRef":"REF"}',
      '{"requestId":3,"ok":true}',
      '{"requestId":4,"ok":true}',
      '{"requestId":5,"ok":true,"archiveRef":"REF"}',
      '{"requestId":6,"ok":true}',
      '{"requestId":7,"ok":false,"error":"conflict: the tool call was already stored with a different outcome (isError)"}',
    ],
  });
  assertVerifies(box);
});

for (const [route, settings] of [
  ["passed on unread", ""],
  ["read for archive.exclude", '[archive]\nexclude = ["psql"]'],
]) {
  test(`a bad frame of sound length gets an error, and the bridge goes on (${route})`, (t) => {
    const box = sandbox(t);
    box.configure(settings);
    const withId = (digits) =>
      JSON.stringify({ schemaVersion: 1, ...a.begin() }).replace("{", `{"requestId":${digits},`);
    const deep = withId(4).replace('"capturedAtMs"', `"inputAfter":${"[".repeat(1e5)}${"]".repeat(1e5)},$&`);
    const { status, lines } = ingest(box, [
      encodeFrame('{"SECRET'),
      Buffer.concat([frameHeader(3), Buffer.from([0x22, 0xff, 0x22])]),
      encodeFrame("null"),
      ingestFrame(a.begin({ schemaVersion: 2 }), 2),
      ingestFrame({ operation: "prune_before", beforeMs: 1e15 }, 3),
      encodeFrame(deep),
      ingestFrame(b.begin({ input: "half \ud83d" }), 5),
      encodeFrame(withId("18446744073709551615")),
    ]);
    assert.equal(status, 0);
    assert.deepEqual(lines, [
      '{"requestId":null,"ok":false,"error":"the frame is not valid JSON"}',
      '{"requestId":null,"ok":false,"error":"the frame is not valid UTF-8"}',
      '{"requestId":null,"ok":false,"error":"invalid request: it must be object"}',
      '{"requestId":2,"ok":false,"error":"invalid request: schemaVersion must be 1"}',
      '{"requestId":3,"ok":false,"error":"invalid request: unknown operation"}',
      '{"requestId":4,"ok":false,"error":"JSON is nested over 1000 deep"}',
      '{"requestId":5,"ok":true,"archiveRef":"REF"}',
      '{"requestId":18446744073709551615,"ok":true,"archiveRef":"REF"}',
    ]);
  });
}

test("a bad length or a short frame ends the bridge with 74, after the frames before it", (t) => {
  const box = sandbox(t);
  for (const [bytes, reason] of [
    [frameHeader(0), "a frame must hold 1 to 268435456 bytes, not 0"],
    [frameHeader(2 ** 28 + 1), "a frame must hold 1 to 268435456 bytes, not 268435457"],
    [ingestFrame(b.begin()).subarray(0, 30), "the input ended in the middle of a frame"],
  ]) {
    const { status, stderr, lines } = ingest(box, [ingestFrame(a.begin()), bytes]);
    assert.deepEqual([status, stderr, lines.length], [74, `yarp: ${reason}\n`, 1]);
  }
});

test("no input starts no broker", (t) => {
  const box = sandbox(t);
  assert.deepEqual(ingest(box, []), { status: 0, stderr: "", lines: [] });
  assert.equal(existsSync(dirname(box.archive)), false);
});

test("frames of any size, sent without waiting or from a file, are stored exactly", (t) => {
  const box = sandbox(t);
  const inputs = Array.from({ length: 60 }, (_, id) =>
    `${id}é`.repeat(id % 10 === 0 ? 50_000 + id : id * 97),
  );
  const frames = inputs.map((input, id) => ingestFrame(callOperations(`c${id}`).begin({ input })));
  assert.equal(ingest(box, frames).lines.filter((line) => line.includes('"ok":true')).length, 60);
  // Any byte that differed between the two would be a conflict.
  const stdio = [openSync(box.write("frames", Buffer.concat(frames))), "pipe", "pipe"];
  assert.equal(box.yarp(["archive", "ingest"], { stdio }).stdout.match(/"ok":true/g).length, 60);
  assert.deepEqual(
    query(box.archive, "SELECT uncompressed_byte_length FROM payloads ORDER BY rowid").flatMap(Object.values),
    inputs.map((input) => Buffer.byteLength(input) + 2),
  );
});

test("with no broker to be had, each frame gets the reason, and the bridge writes nothing itself", (t) => {
  const box = sandbox(t);
  box.write("run/yarp", "");
  const { status, lines } = ingest(box, [ingestFrame(a.begin(), 41), ingestFrame(b.begin(), 42)]);
  assert.deepEqual([status, lines.map((line) => JSON.parse(line).requestId)], [0, [41, 42]]);
  for (const line of lines)
    assert.match(line, /"ok":false,"error":"cannot start the archive broker: refusing/);
  assert.equal(existsSync(box.archive), false);
});

test("a closed stdout ends the bridge quietly", async (t) => {
  const bridge = bridgeIn(sandbox(t));
  bridge.child.stdout.destroy();
  bridge.child.stdin.write(ingestFrame(a.begin()));
  assert.equal(await new Promise((resolve) => bridge.child.on("exit", resolve)), 0);
});

test("field report: an excluded command is not stored through ingest, nor is its output", async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["psql"]');
  const operations = [
    ...wholeCall("a", { command: "psql -c 'SECRET'", output: "SECRET" }),
    b.begin({ inputAfter: { command: "psql SECRET" } }),
    ...wholeCall("c"),
  ];
  const acks = ingest(box, operations.map(ingestFrame)).lines.map((line) => JSON.parse(line));
  assert.deepEqual(acks[0], {
    requestId: 0,
    ok: false,
    error: "not stored, because of archive.exclude",
    excluded: true,
  });
  assert.deepEqual(
    acks.map(({ ok }) => ok),
    [...Array(5).fill(false), ...Array(4).fill(true)],
  );
  assert.equal(count(box.archive, "tool_calls"), 1);
  for (const name of readdirSync(dirname(box.archive))) {
    assert.ok(!readFileSync(join(dirname(box.archive), name)).includes("SECRET"), name);
  }
});

test("with archive.enabled off, ingest stores nothing", (t) => {
  const box = sandbox(t);
  box.configure("[archive]\nenabled = false");
  assert.match(ingest(box, [ingestFrame(a.begin())]).lines[0], /because of archive.enabled","excluded":true/);
  assert.equal(existsSync(dirname(box.archive)), false);
});
