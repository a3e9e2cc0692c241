import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { captureSessions, createContainer, environment, installation } from "../../src/container.ts";
import { installationAt } from "../../src/adapters/process/installation.ts";
import { encodeFrame, frameHeader } from "../../src/domain/broker/frames.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { LONG, printed, REF, shell } from "./fakes.ts";

const request = (more) =>
  encodeFrame(
    JSON.stringify({
      schemaVersion: 1,
      command: "seq 3000",
      text: LONG,
      isError: false,
      archiveRef: REF,
      sourceCompleteness: "complete",
      preferArchiveSource: false,
      ...more,
    }),
  );

function reduced(box, more) {
  const { status, stdout, stderr } = box.yarp(["result-reduce"], {
    input: request(more),
    encoding: "buffer",
  });
  assert.equal(status, 0, stderr.toString());
  assert.equal(Number(stdout.readBigUInt64BE()), stdout.length - 8);
  return JSON.parse(stdout.subarray(8).toString());
}

test("result-reduce shortens a text, asks for it to be committed, and makes no archive", (t) => {
  const box = sandbox(t);
  const { content, ...rest } = reduced(box, { sourceCompleteness: "unknown", exitCode: null });
  assert.deepEqual(rest, {
    schemaVersion: 1,
    changed: true,
    source: "result_text",
    sourceCompleteness: "unknown",
    needsResultText: true,
  });
  assert.ok(content.includes(`ref=${REF}`) && Buffer.byteLength(content) <= 5120);
  assert.ok(!existsSync(box.archive));
});

test("result-reduce leaves short text and recovery output unchanged", (t) => {
  const box = sandbox(t);
  for (const more of [{ text: "1\n" }, { command: `yarp read ${REF} 1:1900` }]) {
    assert.deepEqual(reduced(box, more), { schemaVersion: 1, changed: false, needsResultText: false });
  }
});

test("result-reduce gives what the live path gave from the archived full output", async (t) => {
  const box = sandbox(t);
  const services = createContainer()
    .replace(environment, { variables: box.env, workingDirectory: box.project })
    .replace(installation, installationAt(ROOT));
  const open = () => services.get(captureSessions).open({ agent: "test", sourceSessionId: "s" }, assert.fail);
  const text = LONG.slice(-9000);
  const output = printed(text, { fullOutputPath: box.write("full.log", LONG), completeness: "incomplete" });
  // As under a host with one process per call, the input is committed by one session and the result by another.
  await open().begin(shell("seq 3000"));
  const session = open();
  const live = await session.record(shell("seq 3000"), output);
  await session.record(shell("echo", { id: "small" }), printed("\n"));
  await session.close();

  const { c1, small, ...others } = archivedCalls(box);
  assert.deepEqual(others, {});
  assert.deepEqual(reduced(box, { text: "", archiveRef: c1.ref, preferArchiveSource: true }), {
    schemaVersion: 1,
    changed: true,
    content: live,
    source: "source_output",
    sourceCompleteness: "complete",
    needsResultText: false,
  });
  const missing = box.yarp(["result-reduce"], {
    input: request({ archiveRef: small.ref, preferArchiveSource: true }),
  });
  assert.deepEqual([missing.status, missing.stdout], [65, ""]);
  assert.match(missing.stderr, /has no source_output/);
});

test("result-reduce answers a bad request with 65, its cause and no output", (t) => {
  const box = sandbox(t);
  for (const [input, cause] of [
    [Buffer.alloc(0), /no frame/],
    [frameHeader(4 * 1024 * 1024 + 1), /1 to 4194304 bytes/],
    [Buffer.concat([request(), Buffer.from("x")]), /middle of a frame/],
    [Buffer.concat([request(), request()]), /more than one frame/],
    [encodeFrame("{"), /not valid JSON/],
    [request({ extra: 1 }), /unknown key extra/],
    [request({ archiveRef: "yr_1" }), /archiveRef/],
  ]) {
    const { status, stdout, stderr } = box.yarp(["result-reduce"], { input });
    assert.deepEqual([status, stdout], [65, ""]);
    assert.match(stderr, cause);
  }
});
