import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { resultOf, shortened } from "./archive-builder.ts";
import { archiveOf, lines } from "./support.ts";

const parsed = (stdout) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("export gives one line for each call, oldest first, which replay reads", async (t) => {
  const large = `\ufeff${'日本語 "😀"\n'.repeat(150_000)}`;
  const { box, refs, yarp } = archiveOf(t, [
    { command: "false", isError: true, before: resultOf("no\n", { exitCode: 1 }) },
    { tool: "read", input: { path: "a" }, ...shortened(large, "short", "file-view") },
    { command: "sleep 9", unfinished: true },
  ]);
  const { stdout } = await yarp("archive export");
  const [failed, view, unfinished] = parsed(stdout);
  assert.partialDeepStrictEqual(failed, {
    tool: "bash",
    command: "false",
    input: { command: "false" },
    output: "no\n",
    exitCode: 1,
    isError: true,
    ref: refs[0],
    shown: null,
  });
  assert.partialDeepStrictEqual(view, {
    command: null,
    exitCode: null,
    shown: "short",
    shortening: "file-view",
  });
  assert.ok(view.output === large);
  assert.partialDeepStrictEqual(unfinished, { output: "", isError: false, status: "unfinished" });
  assert.deepEqual(parsed((await yarp("archive export --failed")).stdout), [failed]);

  const replayed = box.yarp(["replay", "--jsonl", box.write("calls.jsonl", stdout)]);
  assert.equal(replayed.stderr, "");
  assert.deepEqual(
    parsed(replayed.stdout).map(({ text }) => text.length <= 5120),
    [true, true, true],
  );
});

test("progress shows on a terminal alone, and is wiped at the end", async (t) => {
  const { yarp } = archiveOf(t, Array(10).fill({}));
  for (const command of ["archive export", "history --grep x", "report"]) {
    assert.match(
      (await yarp(command, { columns: 80, tickMs: 100 })).stderr,
      /yarp: read \d+ calls?, now at 2026-03-01\r\x1b\[K$/,
    );
    assert.equal((await yarp(command, { tickMs: 100 })).stderr, "");
  }
});

test("a reader that leaves early ends the export quietly", async (t) => {
  const child = archiveOf(t, Array(100).fill({ output: lines(2000) })).box.spawn(["archive", "export"]);
  const stderr = child.stderr.toArray();
  await once(child.stdout, "data");
  child.stdout.destroy();
  assert.deepEqual([(await once(child, "close"))[0], await stderr], [0, []]);
});
