import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { resultOf, shortened } from "./archive-builder.ts";
import { archiveOf, CONTROL_CODE, HOSTILE, HOUR_MS, NOW_MS } from "./support.ts";

const text = (bytes) => "x".repeat(bytes);
const refOf = (digit) => `yr_${String(digit).repeat(32)}`;
const cut = (digit, kind, before, after, fields = {}) => ({
  ref: refOf(digit),
  ...shortened(text(before), text(after), kind),
  ...fields,
});
const saved = (rows) => Object.fromEntries(rows.map(({ name, bytesSaved }) => [name, bytesSaved]));
const wrapped = (raw, shown) => ({
  output: shown,
  sources: { "stdout/before": raw, "stdout/after": shown, "stderr/before": "", "stderr/after": "" },
});

test("field report: savings are measured against what the host would have shown, not the raw size", async (t) => {
  const { json } = archiveOf(t, [
    {
      command: "grep -r x",
      ...shortened(text(30_000), text(5000)),
      sources: { "source_output/before": text(16e6) },
    },
    { command: "make", ...wrapped(text(16e6), text(1000)) },
    { command: "yes", agent: "shell", ...wrapped("y\n".repeat(1e6), text(1000)) },
  ]);
  const report = await json("report");
  assert.deepEqual(saved(report.byCommand), { grep: 25_000, make: 29_000, yes: 3000 });
  assert.partialDeepStrictEqual(report.assumed, { calls: 2, bytesSaved: 32_000 });
  assert.equal(report.estimatedTokensSaved, 57_000 / 4);
});

test("nested calls, images and other extensions' changes are no saving, and a longer text is a loss", async (t) => {
  const { json } = archiveOf(t, [
    { before: resultOf(text(9000), { nested: true }) },
    { before: { content: [{ type: "image", data: text(9000) }] } },
    { before: resultOf(text(9000)), after: resultOf(text(10)) },
    cut(1, "cap", 2000, 5000),
  ]);
  const { total, nestedCalls, advice } = await json("report");
  assert.partialDeepStrictEqual(total, {
    calls: 3,
    shortened: 1,
    bytesBefore: 2010,
    bytesAfter: 5010,
    bytesSaved: -3000,
  });
  assert.deepEqual([nestedCalls, advice], [1, []]);
});

test("what was fetched back is charged to the day, tool, command and kind of the call it quotes", async (t) => {
  const later = (command, bytes) => ({ command, output: text(bytes), atMs: NOW_MS });
  const { json } = archiveOf(t, [
    cut(1, "summary", 9000, 1000, { command: "cd app && cargo test" }),
    cut(2, "file-view", 20_000, 5000, { tool: "read", input: { path: "a" } }),
    cut(3, "cap", 6000, 5000, { command: "ls" }),
    later(`yarp search ${refOf(1)} FAILED`, 300),
    { ...later("yarp search -i -e 'panic' yr_1111", 0), before: resultOf(text(200), { nested: true }) },
    {
      ...later("", 200),
      tool: "script",
      input: { code: "print(await bash(`yarp search -i -e 'panic' yr_1111`))" },
    },
    cut(4, "cap", 30_000, 4000, {
      command: `cd . && yarp read ${refOf(2)} result_text 1:900 | cat`,
      atMs: NOW_MS,
    }),
    later(`yarp read ${refOf(4)} 1:9`, 40),
    later('yarp read "$REF" 1:9', 7),
    later(`yarp read ${refOf(9)} 1:9`, 10),
    later("git commit -m 'Mend yarp search for all'", 1),
  ]);
  const report = await json("report");
  assert.partialDeepStrictEqual(report.total, {
    calls: 4,
    shortened: 3,
    recovered: 2,
    bytesFetched: 4557,
    bytesSaved: 19_443,
  });
  assert.equal(report.recoveryCalls, 6);
  assert.deepEqual(saved(report.byKind), { "file-view": 10_960, summary: 7500, cap: 1000 });
  assert.deepEqual(saved(report.byTool), { read: 10_960, bash: 8483 });
  assert.deepEqual(saved(report.byDay), { "2026-03-01": 19_460, "2026-03-03": -17 });
  assert.deepEqual(saved(report.byCommand), {
    "cargo test": 7500,
    ls: 1000,
    "(recovery of other calls)": -17,
    "git commit": 0,
  });
  assert.equal((await json("report --since 1h")).total.bytesSaved, -4557);
  assert.partialDeepStrictEqual(await json("report -n 1"), {
    leavesOutOlderCalls: true,
    total: { calls: 1 },
  });
});

test("where a shortening does not pay, the report gives a command that changes the setting", async (t) => {
  const fetch = (digit, bytes) => ({ command: `yarp read ${refOf(digit)} 1:99`, output: text(bytes) });
  const { box, json, yarp } = archiveOf(t, [
    ...[1, 2, 3].map((digit) => cut(digit, "file-view", 20_000, 5000, { tool: "read" })),
    cut(4, "summary", 3000, 1000, { command: "go test ./..." }),
    cut(5, "summary", 9000, 1000, { command: "cargo test" }),
    cut(6, "cap", 6000, 5000),
    fetch(1, 100),
    fetch(2, 100),
    fetch(4, 2500),
    fetch(5, 100),
    fetch(6, 1000),
  ]);
  box.configure('[pruning]\nexclude = ["npm test"]');
  const changes = (await json("report")).advice.map(({ change }) => change);
  assert.deepEqual(changes, [
    "yarp config set output.file_view_cap_bytes 0",
    "yarp config set output.cap_bytes 10240",
    "yarp config set pruning.exclude 'npm test' 'go test'",
  ]);
  const { stdout } = await yarp("report", { columns: 80, env: { NO_COLOR: "1" } });
  assert.match(stdout, /go test was followed by a recovery 1 of 1 time/);
  assert.match(stdout, /Saved +52\.2 kB {2}66%, an estimated 13,000 tokens/);
  for (const line of stdout.split("\n")) assert.ok(line.length <= 80, line);

  assert.equal(spawnSync("sh", ["-ec", changes.join("\n")], { env: box.env }).status, 0);
  assert.deepEqual(
    (await json("report")).advice.map(({ kind }) => kind),
    ["cap"],
  );
});

test("the page is private, loads nothing, and keeps archived text as text", async (t) => {
  const name = `"><script>alert(1)</script>${HOSTILE}`;
  const { box, yarp } = archiveOf(t, [
    cut(1, "cap", 9000, 1000, { tool: name }),
    { atMs: NOW_MS - HOUR_MS, output: "x" },
  ]);
  const file = box.write("project/page.html", "old");
  chmodSync(file, 0o644);
  assert.equal((await yarp("report --html page.html")).stdout, "wrote page.html\n");
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const page = readFileSync(file, "utf8");
  assert.match(page, /<td>&#34;&#62;&#60;script&#62;/);
  assert.doesNotMatch(page, /<script|https?:|url\(|src=|href=|NaN|undefined|\$/);
  assert.doesNotMatch(page + (await yarp("report")).stdout, CONTROL_CODE);
  assert.equal(page.match(/class="day"/g).length, 3);
  assert.equal((await yarp("report --html .")).status, 74);
});

test("an agent's own yarp run counts once", async (t) => {
  const { json } = archiveOf(t, [
    { command: "cd app && yarp run -- make 2>&1", output: text(1000) },
    { command: "make", agent: "shell", ...wrapped(text(9000), text(1000)) },
  ]);
  assert.partialDeepStrictEqual((await json("report")).total, {
    calls: 1,
    bytesBefore: 9000,
    bytesAfter: 1000,
  });
});
