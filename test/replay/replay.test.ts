import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { inProcess } from "../support/in-process.ts";
import { needsShared, sandbox, SHARED } from "../support/sandbox.ts";

const LONG = Array.from({ length: 1500 }, (_, at) => `line ${at + 1} of ${(at * 7919) % 1009}\n`).join("");
const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const replay = (box, flags, input) =>
  inProcess(box, "replay", [...flags, "-"], { stdin: [Buffer.from(input)] });
const textsIn = (stdout) =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line).text);

async function shown(box, records) {
  const { status, stdout, stderr } = await replay(box, ["--jsonl"], jsonLines(records));
  assert.deepEqual([status, stderr], [0, ""]);
  return textsIn(stdout);
}

function assertShortened(text) {
  assert.ok(Buffer.byteLength(text) <= 5120);
  assert.match(text, /ref=yr_0{32}/);
}

const bash = (command, output, more) => ({ tool: "bash", command, output, exitCode: 0, ...more });

test("plain lines give one text each, in order, and nothing is run or archived", (t) => {
  const box = sandbox(t);
  const file = box.write(
    "calls.jsonl",
    jsonLines([
      bash("touch ran", "short", { other: 1 }),
      bash("./report", LONG),
      bash("yarp read yr_0a 1:1500", LONG),
    ]),
  );
  const [short, long, recovered, ...rest] = textsIn(box.yarp(["replay", "--jsonl", file]).stdout);
  assertShortened(long);
  assert.deepEqual([short, recovered, rest], ["short", LONG, []]);
  assert.deepEqual([existsSync(join(box.project, "ran")), existsSync(box.archive)], [false, false]);
});

test("the configuration applies as it would live", async (t) => {
  const box = sandbox(t);
  box.configure('output.file_view_cap_bytes = 0\narchive.exclude = ["psql"]');
  const reads = ["path", "file_path", "filePath"].map((key) => ({
    tool: "Read",
    input: { [key]: "a.txt" },
    output: LONG,
  }));
  const [other, ...exact] = await shown(box, [bash("./report", LONG), bash("psql -l", LONG), ...reads]);
  assertShortened(other);
  assert.deepEqual(exact, [LONG, LONG, LONG, LONG]);
});

test("savings add up by tool and command, and names cannot drive a terminal", async (t) => {
  const box = sandbox(t);
  const records = [
    bash("git log", LONG),
    bash("git log -1", "é", { exitCode: 1 }),
    { tool: "\x1b[2Jx", output: "abc" },
  ];
  const after = Buffer.byteLength((await shown(box, records))[0]) + 2;
  const git = { calls: 2, shortened: 1, bytesBefore: LONG.length + 2, bytesAfter: after };
  assert.deepEqual(JSON.parse((await replay(box, ["--json"], jsonLines(records))).stdout), {
    toolCalls: 3,
    shellCalls: 2,
    errors: 1,
    shortened: 1,
    bytesBefore: LONG.length + 5,
    bytesAfter: after + 3,
    byTool: { bash: git, "\x1b[2jx": { calls: 1, shortened: 0, bytesBefore: 3, bytesAfter: 3 } },
    byCommand: { "git log": git },
  });
  const { stdout } = await replay(box, [], jsonLines(records));
  assert.match(stdout, /^ +2 +1 +[\d,]+ +[\d,]+ +\d+% +git log$/m);
  assert.ok(!stdout.includes("\x1b"));
});

test("Pi: calls come in the order made, with Pi's notices, and one without a result is left out", async (t) => {
  const call = (id) => ({ type: "toolCall", id, name: "bash", arguments: { command: "./job" } });
  const result = (toolCallId, text, isError) => ({
    type: "message",
    message: { role: "toolResult", toolCallId, toolName: "bash", content: [{ type: "text", text }], isError },
  });
  const [first, ...rest] = await shown(sandbox(t), [
    { type: "session", cwd: "/work" },
    { type: "message", message: { role: "assistant", content: [call("lost"), call("a"), call("b")] } },
    result("b", "second", false),
    result("a", `${LONG}\n\nCommand exited with code 2`, true),
    result("from-before-the-cut", "third", false),
  ]);
  assertShortened(first);
  assert.match(first, /Command exited with code 2$/);
  assert.deepEqual(rest, ["second", "third"]);
});

test("Claude Code: shell and search output is shortened, and reads and background tasks stay exact", async (t) => {
  const pair = (id, name, result, toolUseResult) => [
    {
      type: "assistant",
      message: { content: [{ type: "tool_use", id, name, input: { command: "./job" } }] },
    },
    {
      type: "user",
      message: { content: [{ type: "tool_result", tool_use_id: id, content: LONG, ...result }] },
      toolUseResult,
    },
  ];
  const [read, background, failed, ...others] = await shown(sandbox(t), [
    { type: "file-history-snapshot" },
    ...pair("1", "Read", {}, { file: { content: LONG } }),
    ...pair("2", "Bash", {}, { stdout: LONG, backgroundTaskId: "b1" }),
    ...pair("3", "Bash", { is_error: true, content: `Exit code 3\n${LONG}` }, "Error"),
    ...pair("4", "Bash", {}, { stdout: LONG }),
    ...pair("5", "Bash", {}),
    ...pair("6", "Grep", {}),
    ...pair("7", "mcp__logs__tail", { content: [{ type: "text", text: LONG }] }),
  ]);
  assert.deepEqual([read, background, others.length], [LONG, LONG, 4]);
  assert.match(failed, /Exit code 3$/);
  for (const text of [failed, ...others]) assertShortened(text);
});

test("Codex: each form of a shell call gives its command and exit code", async (t) => {
  const box = sandbox(t);
  const pair = (call_id, name, input, output) => [
    {
      type: "response_item",
      payload: { type: "function_call", call_id, name, arguments: JSON.stringify(input) },
    },
    { type: "response_item", payload: { type: "function_call_output", call_id, output } },
  ];
  const records = [
    ...pair(
      "1",
      "exec_command",
      { cmd: "make" },
      `Chunk ID: 1\nProcess exited with code 2\nOutput:\n${LONG}`,
    ),
    ...pair(
      "2",
      "shell",
      { command: ["bash", "-lc", "make"] },
      JSON.stringify({ output: "no", metadata: { exit_code: 1 } }),
    ),
    ...pair("3", "shell_command", { command: "make" }, [
      { type: "input_text", text: "Exit code: 0\nOutput:\nExit code: 1" },
    ]),
  ];
  const [first, second] = await shown(box, records);
  assertShortened(first);
  assert.match(first, /Process exited with code 2$/);
  assert.equal(second, "no");
  const { errors, byCommand } = JSON.parse((await replay(box, ["--json"], jsonLines(records))).stdout);
  assert.deepEqual([errors, byCommand.make.calls], [2, 3]);
});

test("a byte order mark, CRLF, blank lines and any chunking change nothing", async (t) => {
  const line = JSON.stringify(bash("ls", "é😀\u2028\r"));
  const stdin = [...Buffer.from(`\ufeff${line}\r\n\r\n \n${line}`)].map((byte) => Buffer.of(byte));
  const { stdout } = await inProcess(sandbox(t), "replay", ["--jsonl", "-"], { stdin });
  assert.deepEqual(textsIn(stdout), ["é😀\u2028\r", "é😀\u2028\r"]);
});

test("a bad line is named with its cause: --jsonl stops there, and a report goes on", async (t) => {
  const box = sandbox(t);
  const good = JSON.stringify(bash("ls", "a"));
  for (const [bad, cause] of [
    ['{"tool": "ba', /not JSON/],
    ["[]", /expected an object with "tool" and "output"/],
    ['{"tool":"bash"}', /"output" is missing/],
    ['{"tool":"bash","output":"","exitCode":"1"}', /"exitCode" must be a whole number/],
    ['{"tool":"bash","output":"","isError":"no"}', /"isError" must be true/],
    ['{"type":"message","message":{"role":"toolResult"}}', /"toolName" is missing/],
  ]) {
    const file = box.write("bad.jsonl", `${good}\n\n${bad}\n${good}\n`);
    const lines = await inProcess(box, "replay", ["--jsonl", file]);
    assert.deepEqual([lines.status, textsIn(lines.stdout)], [65, ["a"]]);
    assert.ok(lines.stderr.startsWith(`yarp: ${file}: line 3: `));
    assert.match(lines.stderr, cause);
    const report = await inProcess(box, "replay", ["--json", file]);
    assert.deepEqual(
      [report.status, JSON.parse(report.stdout).toolCalls, report.stderr],
      [65, 2, lines.stderr],
    );
  }
  assert.match((await replay(box, [], gzipSync(good))).stderr, /is the file compressed/);
  assert.equal((await replay(box, [], "x\n".repeat(99))).stderr.match(/^yarp: /gm).length, 10);
  const missing = await inProcess(box, "replay", ["/no/such.jsonl"]);
  assert.deepEqual([missing.status, /cannot read \/no\/such.jsonl/.test(missing.stderr)], [74, true]);
});

test("real transcripts of each host give the expected counts", needsShared, async (t) => {
  const folder = join(SHARED, "corpus/transcripts");
  for (const [file, expected] of Object.entries(
    JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")),
  )) {
    const found = JSON.parse((await inProcess(sandbox(t), "replay", ["--json", join(folder, file)])).stdout);
    const byTool = Object.fromEntries(Object.entries(found.byTool).map(([tool, { calls }]) => [tool, calls]));
    assert.deepEqual(
      [file, found.toolCalls, found.shellCalls, found.errors, byTool],
      [file, expected.toolCalls, expected.shellCalls, expected.errors, expected.byTool],
    );
  }
});
