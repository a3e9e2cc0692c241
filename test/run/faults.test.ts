import assert from "node:assert/strict";
import { test } from "node:test";
import { systemClock } from "../../src/adapters/process/system-clock.ts";
import { ownCall } from "../../src/domain/run/call-record.ts";
import { HeldOutput } from "../../src/domain/run/held-output.ts";
import { runArchived } from "../../src/domain/run/run-command.ts";
import { capturedTerminal } from "../support/captured-terminal.ts";

const LONG = "x".repeat(600);
const SHORTENS = { write() {}, finish: () => ({ kind: "cap", texts: { stdout: "short" } }) };

function memorySpool() {
  const chunks = [];
  return {
    append: (chunk) => chunks.push(chunk),
    chunks: () => chunks,
    describe: () => ({ bytes: 0 }),
    remove() {},
  };
}

/** Runs a child that prints `chunks` and exits with 3, against an archive that gives these answers. */
async function run({ answers = {}, shortener = SHORTENS, chunks = [LONG] }) {
  const captured = capturedTerminal();
  const sent = {};
  const writer = {
    async send(request) {
      await new Promise(setImmediate);
      sent[request.operation] = { ...request, printedBefore: captured.result().stdout };
      return answers[request.operation] ?? { ok: true, archiveRef: "yr_1" };
    },
  };
  const ports = {
    writer,
    clock: systemClock,
    terminal: captured.port,
    spools: { sweep() {}, create: () => ({ stdout: memorySpool(), stderr: memorySpool() }) },
    launcher: {
      launch(_, sink) {
        for (const chunk of chunks) sink("stdout", Buffer.from(chunk));
        return { exit: Promise.resolve({ code: 3 }), releaseSignals() {} };
      },
    },
  };
  const record = ownCall({ command: "job", account: "dev" }, ports);
  const { exit, warning } = await runArchived(
    { argv: ["job"], config: { archive: {} }, record, shortener },
    ports,
  );
  assert.equal(exit.code, 3);
  return { stdout: captured.result().stdout, warning, sent };
}

test("nothing is printed until the streams have committed, and the call records what was shown", async () => {
  const { stdout, warning, sent } = await run({});
  assert.deepEqual([stdout, warning, sent.capture_streams.printedBefore], ["short", undefined, ""]);
  assert.equal(sent.result_before.result.content[0].text, LONG);
  assert.deepEqual(sent.finish_call.result, {
    content: [{ type: "text", text: "short" }],
    isError: true,
    exitCode: 3,
    shortening: "cap",
  });
});

for (const [answer, cause] of [
  [{ ok: false, cause: "deadline", error: "too late" }, /not archived.*too late/],
  [{ ok: true, streamsSkipped: true }, /not archived.*64 MiB/],
]) {
  test(`streams that are not stored come out raw, and the call says so: ${cause.source}`, async () => {
    const { stdout, warning, sent } = await run({ answers: { capture_streams: answer } });
    assert.equal(stdout, LONG);
    assert.match(warning, cause);
    assert.deepEqual(sent.finish_call.result, sent.result_before.result);
  });
}

test("a failure after the streams have committed keeps the summary", async () => {
  const { stdout, warning } = await run({ answers: { finish_call: { ok: false, error: "gone" } } });
  assert.deepEqual([stdout, warning], ["short", "the call is left unfinished in the archive: gone"]);
});

test("a shortener that fails at any step costs only the summary", async () => {
  const fail = () => {
    throw new Error("bug");
  };
  for (const shortener of [async () => fail(), { ...SHORTENS, write: fail }, { ...SHORTENS, finish: fail }]) {
    const { stdout, warning, sent } = await run({ shortener });
    assert.deepEqual([stdout, warning], [LONG, "output is not shortened: bug"]);
    assert.ok(sent.capture_passthrough_streams);
  }
});

test("a shortener that is loaded late reads every chunk once, and a small output never loads it", async () => {
  const read = [];
  const shortener = async () => ({ ...SHORTENS, write: (_, chunk) => read.push(String(chunk)) });
  assert.equal((await run({ shortener, chunks: ["tiny"] })).stdout, "tiny");
  await run({ shortener, chunks: ["a", LONG, "b"] });
  assert.deepEqual(read, ["a", LONG, "b"]);
});

test("field report: past the limit of a call, spooling stops: what was held comes out first and the rest follows", () => {
  const printed = [];
  const held = new HeldOutput(
    { stdout: memorySpool(), stderr: memorySpool() },
    { stdout: { write: (chunk) => printed.push(chunk.length) } },
  );
  const mebibyte = Buffer.alloc(1024 ** 2);
  for (let count = 0; count < 1024; count += 1) held.take("stdout", mebibyte);
  assert.deepEqual([held.fault, printed], [undefined, []]);
  held.take("stdout", Buffer.of(1));
  assert.match(held.fault, /1 GiB/);
  assert.deepEqual(printed, [...Array(1024).fill(mebibyte.length), 1]);
});
