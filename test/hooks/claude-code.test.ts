import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, closeSync, mkdirSync, openSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answer } from "../../hooks/claude-code/hook.ts";
import { register } from "../../hooks/claude-code/mod.ts";
import { archiveWriter } from "../../src/container/broker.ts";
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

test("what cannot or must not be replaced is archived, and gets no answer", async (t) => {
  const box = sandbox(t);
  const events = [
    shell("short"),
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
});

/** Runs a command as Claude Code does: after the session's script, with both streams in one file. */
async function inAgentShell(box, command) {
  box.env.CLAUDE_ENV_FILE = box.write("session.sh", "");
  await hook(box, START);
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
    assert.deepEqual(readdirSync(notesOf(box)), []);
  },
);

test("a copy is not taken for another failure's, and does not stay", onLinux, async (t) => {
  const box = sandbox(t);
  const { output } = await inAgentShell(box, "seq 20000; exit 3");
  const [copy] = readdirSync(notesOf(box)).map((name) => join(notesOf(box), name));
  const assertNotUsed = async (event) =>
    assert.doesNotMatch((await hook(box, event)).additionalContext, /\n20000\b/);
  const age = (seconds) => utimesSync(copy, new Date(), new Date(Date.now() - seconds * 1000));
  await assertNotUsed(cutFailure(4, output));
  await assertNotUsed(cutFailure(3, output.replace("\n6000\n", "\nsixk\n")));
  await assertNotUsed(cutFailure(3, output, { session_id: "other" }));
  age(60);
  await assertNotUsed(cutFailure(3, output));
  age(600);
  await inAgentShell(box, "seq 20000");
  assert.deepEqual(readdirSync(notesOf(box)), []);
});

test("field report: an excluded command's output is kept nowhere", onLinux, async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["psql"]');
  const { output } = await inAgentShell(box, "seq 20000; exit 3");
  assert.deepEqual(
    await hook(box, cutFailure(3, output, { tool_input: { command: "psql -c 'secret'" } })),
    {},
  );
  assert.deepEqual(archivedCalls(box), {});
  assert.deepEqual(
    readdirSync(notesOf(box)).filter((name) => name.includes(".output")),
    [],
  );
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
