import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answer } from "../../hooks/claude-code/hook.ts";
import { register } from "../../hooks/claude-code/mod.ts";
import { archiveWriter } from "../../src/container.ts";
import { servicesIn } from "../broker/support.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { inProcess } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1).join("\n");
const LONG = numbers(3000);
const START = { hook_event_name: "SessionStart", session_id: "s" };
const onLinux = { skip: process.platform === "linux" ? false : "needs /proc" };

let calls = 0;
const eventOf = (hook_event_name, tool_name, fields) => ({
  ...START,
  hook_event_name,
  tool_name,
  tool_use_id: `call_${++calls}`,
  tool_input: { command: "./script" },
  ...fields,
});
const success = (tool, tool_response, fields) => eventOf("PostToolUse", tool, { tool_response, ...fields });
const shell = (stdout, more, fields) =>
  success("Bash", { stdout, stderr: "", interrupted: false, ...more }, fields);
const failure = (error, fields) => eventOf("PostToolUseFailure", "Bash", { error, ...fields });
const notesOf = (box) => join(box.env.TMPDIR, `yarp-sessions-${process.getuid()}`);
const copiesIn = (box) =>
  (existsSync(notesOf(box)) ? readdirSync(notesOf(box)) : []).filter((name) => name.includes(".output"));

async function hook(box, event) {
  const stdin = [Buffer.from(JSON.stringify(event))];
  const { status, stdout, stderr } = await inProcess(box, "hook", ["claude-code"], { stdin });
  assert.deepEqual([status, stderr], [0, ""]);
  const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || "{}");
  return { ...hookSpecificOutput, ...(systemMessage && { systemMessage }) };
}

test("field report: each tool gets its shortened result in its own shape", async (t) => {
  const box = sandbox(t);
  const saved = {
    persistedOutputPath: box.write("saved.txt", numbers(50_000)),
    persistedOutputSize: 288_893,
  };
  const event = shell(numbers(6000), { ...saved, stderr: "\nShell cwd was reset to /p", isImage: false });
  const { stdout } = box.yarp(["hook", "claude-code"], { input: JSON.stringify(event) });
  const { stdout: text, ...rest } = JSON.parse(stdout).hookSpecificOutput.updatedToolOutput;
  assert.deepEqual(rest, { stderr: "", interrupted: false, isImage: false });
  assert.match(text, /ref=yr_[^]*\n50000\b[^]*Shell cwd was reset to \/p$/);

  const shortened = async (...call) => (await hook(box, success(...call))).updatedToolOutput;
  const paged = await shortened("Grep", {
    mode: "content",
    content: LONG,
    appliedLimit: 3000,
    appliedOffset: 10,
  });
  assert.match(paged.content, /ref=yr_[^]*offset=3010/);
  assert.match(
    (await shortened("Glob", { filenames: LONG.split("\n"), truncated: true })).filenames[0],
    /More files/,
  );
  assert.match(await shortened("mcp__a__b", LONG), /ref=yr_/);
  const [first, image, ...none] = await shortened("mcp__a__b", [
    { type: "text", text: LONG },
    { type: "image" },
    { type: "text", text: "end" },
  ]);
  assert.deepEqual([first.text.length <= 5120, image, none], [true, { type: "image" }, []]);
});

test("a long stderr is recoverable, and an MCP result may come in its envelope", async (t) => {
  const box = sandbox(t);
  const event = shell("out", { stderr: LONG });
  assert.match((await hook(box, event)).updatedToolOutput.stdout, /^out\n1\n[^]*omitted lines/);
  assert.equal(archivedCalls(box)[event.tool_use_id].text("result_text/before"), `out\n${LONG}`);
  const envelope = { content: [{ type: "text", text: LONG }], isError: false };
  const { content, isError } = (await hook(box, success("mcp__a__b", envelope))).updatedToolOutput;
  assert.deepEqual([content.length, /ref=yr_/.test(content[0].text), isError], [1, true, false]);
});

test("a saved file stands in for a trimmed text, but does not bring back what was hidden", async (t) => {
  const box = sandbox(t);
  const saved = { persistedOutputPath: box.write("saved.txt", `\n\n\n\n\n\n${numbers(50_000)}`) };
  const [trimmed, hidden] = [numbers(6000), numbers(6000).replace("\n777\n", "\n***\n")].map((text) =>
    shell(text, saved),
  );
  assert.match((await hook(box, trimmed)).updatedToolOutput.stdout, /\n50000\b/);
  assert.doesNotMatch((await hook(box, hidden)).updatedToolOutput.stdout, /\n50000\b/);
  assert.equal(archivedCalls(box)[hidden.tool_use_id].snapshots["source_output/before"], undefined);
});

test("what cannot or must not be replaced is archived, and gets no answer", async (t) => {
  const box = sandbox(t);
  const events = [
    shell("short"),
    success("Bash", LONG),
    shell(LONG, { isImage: true }),
    shell(LONG, { backgroundTaskId: "b1" }),
    shell(LONG, {}, { tool_input: { command: `yarp read yr_${"0".repeat(32)} stdout 1:3000` } }),
    success("Read", { type: "text", file: { filePath: "/a", content: LONG } }),
    success("Write", { type: "create", content: LONG }),
    success("mcp__a__b", { unknown: LONG }),
    failure(`Exit code 1\n${LONG}`),
  ];
  for (const event of events) assert.deepEqual(await hook(box, event), {});
  const archived = archivedCalls(box);
  for (const { tool_use_id } of events.slice(1)) {
    assert.ok(
      archived[tool_use_id].text("result/after").includes(JSON.stringify(LONG).slice(1, -1)),
      tool_use_id,
    );
  }
});

test("field report: a file that Claude Code saved only in part is not taken for the whole output", async (t) => {
  const box = sandbox(t);
  const event = shell(LONG, {
    persistedOutputPath: box.write("saved.txt", LONG),
    persistedOutputSize: 2 ** 27,
  });
  assert.deepEqual(await hook(box, event), {});
  assert.equal(archivedCalls(box)[event.tool_use_id].snapshots["source_output/before"], undefined);
});

test("input that is no hook event is named, and does not fail the call", async (t) => {
  for (const [input, cause] of [
    ["", /not valid JSON/],
    ["[]", /must be object/],
    ['{"hook_event_name":"Stop"}', /session_id is missing/],
  ]) {
    const { status, stdout, stderr } = await inProcess(sandbox(t), "hook", ["claude-code"], {
      stdin: [Buffer.from(input)],
    });
    assert.deepEqual([status, stdout], [0, ""]);
    assert.match(stderr, cause);
  }
});

test("field report: processes of one session warn once between them, and do not each wait for a dead broker", async (t) => {
  const box = sandbox(t);
  let sent = 0;
  const dead = {
    send: async () => (sent++, { ok: false, cause: "deadline", error: "no answer" }),
    close: async () => {},
  };
  const run = (event) => answer(event, servicesIn(box).replace(archiveWriter, dead));
  const together = await Promise.all([run(shell(LONG)), run(shell(LONG))]);
  assert.deepEqual(together.flatMap(Object.keys), ["systemMessage"]);
  assert.deepEqual([await run(shell(LONG)), sent], [{}, 2]);
  assert.match(
    (await run(shell(LONG, {}, { session_id: "../other" }))).systemMessage,
    /yarp doctor.*no answer/,
  );
});

test("an invalid configuration warns once, and a notes folder that others can write is not used", async (t) => {
  const box = sandbox(t);
  box.configure("nonsense");
  assert.match((await hook(box, shell(LONG))).systemMessage, /config\.toml/);
  assert.deepEqual(await hook(box, shell(LONG)), {});
  chmodSync(notesOf(box), 0o777);
  await hook(box, shell(LONG, {}, { session_id: "other" }));
  assert.deepEqual(readdirSync(notesOf(box)), ["s.warned-fault"]);
  assert.match((await hook(box, START)).systemMessage, /no private folder/);
});

test('only "block" answers before a call, and then only to deny it', async (t) => {
  const box = sandbox(t);
  box.write(".local/share/yarp/tool-calls.sqlite3", "not a database".repeat(100));
  assert.deepEqual(await hook(box, eventOf("PreToolUse", "Bash")), {});
  box.configure('[archive]\non_failure = "block"');
  assert.equal((await hook(box, eventOf("PreToolUse", "Bash"))).permissionDecision, "deny");
  assert.match((await hook(box, START)).systemMessage, /no effect until you run 'yarp install claude-code'/);
  box.configure('[archive]\non_failure = "block"\nmistyped = 1');
  assert.match((await hook(box, eventOf("PreToolUse", "Bash"))).permissionDecisionReason, /mistyped/);
});

/** Runs a command as Claude Code does: after the session's script, with both streams in one file. */
async function inAgentShell(box, command, meanwhile = async () => {}) {
  box.env.CLAUDE_ENV_FILE = box.write("session.sh", "");
  await hook(box, START);
  await meanwhile();
  mkdirSync(join(box.home, "tasks"), { recursive: true });
  const file = join(box.home, "tasks/a.output");
  const descriptor = openSync(file, "w");
  const script = `${readFileSync(box.env.CLAUDE_ENV_FILE, "utf8")}\n${command}`;
  const { status } = spawnSync("bash", ["-c", script], {
    env: box.env,
    stdio: ["ignore", descriptor, descriptor],
  });
  closeSync(descriptor);
  return { status, output: readFileSync(file, "utf8") };
}

const cutFailure = (code, output, fields) =>
  failure(
    `Exit code ${code}\n${output.slice(0, 4988)}\n\n... [20012 characters truncated] ...\n\n${output.slice(25_000, 30_000)}`,
    { yarp_mod: true, ...fields },
  );

test(
  "a failure is summarised from the copy that the shell kept, which is then deleted",
  onLinux,
  async (t) => {
    const box = sandbox(t);
    box.env.TMPDIR = join(box.write("it's $here/file", ""), "..");
    const { status, output } = await inAgentShell(box, "set -eux; PATH=/usr/bin; seq 20000; PATH=; exit 3");
    assert.deepEqual([status, output.endsWith("\n+ exit 3\n")], [3, true]);
    assert.match(
      (await hook(box, cutFailure(3, output))).additionalContext,
      /^yarp-replacement:[^]*\n20000\n[^]*Exit code 3$/,
    );
    assert.deepEqual(copiesIn(box), []);
  },
);

test("a copy is not taken for another failure's, and does not stay", onLinux, async (t) => {
  const box = sandbox(t);
  const { output } = await inAgentShell(box, "seq 20000; exit 3");
  const [copy] = copiesIn(box).map((name) => join(notesOf(box), name));
  const assertNotUsed = async (event) =>
    assert.doesNotMatch((await hook(box, event)).additionalContext, /\n20000\b/);
  const age = (seconds) => utimesSync(copy, new Date(), new Date(Date.now() - seconds * 1000));
  await assertNotUsed(cutFailure(4, output));
  await assertNotUsed(cutFailure(3, output.replace("\n6000\n", "\nsixk\n")));
  await assertNotUsed(cutFailure(3, output, { session_id: "other" }));
  await hook(box, failure(`Exit code 3\n${output.slice(0, 3000)}`, { yarp_mod: true }));
  assert.equal(copiesIn(box).length, 1, "a short failure that begins alike took the copy");
  age(60);
  await assertNotUsed(cutFailure(3, output));
  age(600);
  await inAgentShell(box, "seq 20000");
  assert.deepEqual(copiesIn(box), []);
});

test("field report: an excluded command's output is kept nowhere", onLinux, async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["psql"]');
  const { output } = await inAgentShell(box, "seq 20000; exit 3");
  assert.deepEqual(copiesIn(box), []);
  assert.deepEqual(
    await hook(box, cutFailure(3, output, { tool_input: { command: "psql -c 'secret'" } })),
    {},
  );
  assert.deepEqual(archivedCalls(box), {});
});

test(
  "a shell that is still open copies nothing after an uninstall or a new exclusion",
  onLinux,
  async (t) => {
    const box = sandbox(t);
    const uninstall = () => inProcess(box, "uninstall", ["claude-code"]);
    const exclude = () => (box.configure('[archive]\nexclude = ["psql"]'), hook(box, shell("")));
    await inAgentShell(box, "seq 20000; exit 3");
    for (const change of [uninstall, exclude]) {
      await inAgentShell(box, "seq 20000; exit 3", change);
      assert.deepEqual(copiesIn(box), []);
    }
  },
);

test(
  "the trap changes no status or output, whatever the command has done to the shell",
  onLinux,
  async (t) => {
    const box = sandbox(t);
    for (const command of [
      "trap 'echo step' DEBUG; set -T; false",
      "set -eE; trap 'echo failed' ERR; readonly PATH; false",
      "BASH_XTRACEFD=1; set -x; false",
      "set -eu; unset PATH; exit 4",
      "set -e; exec >&- 2>&-; exit 9",
    ]) {
      assert.deepEqual(
        await inAgentShell(box, command),
        await inAgentShell(box, `trap - EXIT; ${command}`),
        command,
      );
    }
  },
);

test("the mod leaves a success to any other hook that has changed it", async () => {
  const handlers = {};
  register((name, ...rest) => (handlers[name] = rest.at(-1)));
  const event = { tool_name: "mcp__a__b", tool_response: "long" };
  for (const [theirs, expected] of [
    [{}, { updatedToolOutput: "short" }],
    [{ updatedToolOutput: "long" }, { updatedToolOutput: "short" }],
    [{ updatedToolOutput: "redacted" }, { updatedToolOutput: "redacted" }],
    [{ updatedMCPToolOutput: "redacted" }, { updatedMCPToolOutput: "redacted" }],
  ]) {
    const hooks = async () => ({ ...theirs, additionalContext: ["yarp-replacement:short"] });
    assert.deepEqual(await handlers["classic.PostToolUse"]({}, event, hooks), {
      ...expected,
      additionalContext: [],
    });
  }
});

test("the mod swaps in the hook's offer, unless another mod has changed the text", async () => {
  const handlers = {};
  register((name, ...rest) => (handlers[name] = rest.at(-1)));
  const offer = async ({ yarp_mod }) => ({
    additionalContext: ["theirs", yarp_mod && "yarp-replacement:short"],
  });
  for (const [content, expected] of [
    ["long", "short"],
    ["redacted", "redacted"],
  ]) {
    const passedOn = await handlers["classic.PostToolUseFailure"](
      {},
      { tool_use_id: "1", error: "long" },
      offer,
    );
    assert.deepEqual(passedOn, { additionalContext: ["theirs"] });
    const row = { message: { content: [{ tool_use_id: "1", is_error: true, content }] } };
    const stored = await handlers["session.append"]({}, row, async ({ message }) => message.content);
    assert.deepEqual(stored, [{ tool_use_id: "1", is_error: true, content: expected }]);
  }
});

test("what excluded calls left in files and background tasks is excluded too, also if they end together", async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["psql"]');
  const saved = box.write("saved.txt", LONG);
  const excluded = [{ backgroundTaskId: "b1" }, { backgroundTaskId: "b2" }, { persistedOutputPath: saved }];
  await Promise.all(
    excluded.map((more) => answer(shell("", more, { tool_input: { command: "psql" } }), servicesIn(box))),
  );
  const fetches = [
    { task_id: "b1" },
    { file_path: "/t/tasks/b2.output" },
    { file_path: saved },
    { task_id: "b3" },
  ];
  const events = fetches.map((tool_input) => success("Any", LONG, { tool_input }));
  for (const event of events) await hook(box, event);
  assert.deepEqual(Object.keys(archivedCalls(box)), [events.at(-1).tool_use_id]);
});
