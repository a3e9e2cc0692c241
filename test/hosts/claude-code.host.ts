import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { AWKWARD, copyOfYarp } from "../install/support.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { sandbox } from "../support/sandbox.ts";
import { refIn } from "../support/scripted-model.ts";
import { assertShortened, byLabel, commandIn, FAILING_RUN, succeeded } from "./checks.ts";
import { driveClaude } from "./drive.ts";

const bash = (label, command, more = {}) => ({ label, name: "Bash", args: { command, ...more } });
const mcp = (label, args) => ({ label, name: "mcp__lab__echo", args });
const LINES = Array.from({ length: 900 }, (_, at) => `line ${at + 1} of the text`).join("\n");
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const ALL_ALLOWED = { permissions: { allow: ["Bash", "Read", "Grep", "Glob", "mcp__lab"] } };

function prepared(box, settings = ALL_ALLOWED, yarp = box.yarp) {
  box.write(".claude/settings.json", JSON.stringify(settings));
  box.write("project/text.txt", LINES);
  mkdirSync(join(box.project, "below"));
  if (yarp) succeeded(yarp(["install", "claude-code"]));
  return box;
}

const warningsIn = ({ stdout }) => stdout.split("\n").filter((line) => /"informational".*yarp: /.test(line));

describe("Claude Code after 'yarp install', from a folder with an awkward name", () => {
  const box = sandbox();
  let seen, run, archived;
  after(box.dispose);
  before(async () => {
    prepared(box, ALL_ALLOWED, copyOfYarp(box, AWKWARD).yarp);
    for (let at = 0; at < 1300; at++) box.write(`project/many/${"long-name-".repeat(6)}${at}.txt`, "x");
    const lab = { command: process.execPath, args: [join(import.meta.dirname, "mcp-server.ts")] };
    const image = { type: "image", data: PIXEL, mimeType: "image/png" };
    const turns = [
      bash("long", "seq 100000"),
      (calls) => bash("search", `yarp search ${refIn(calls[0].received)} '^77777$'`),
      (calls) => bash("marker", commandIn(calls[0])),
      bash("failure", `${FAILING_RUN}; exit 3`),
      (calls) => bash("in failure", `yarp search ${refIn(byLabel(calls, "failure").received)} 'case_3500 '`),
      bash("own trap", `trap : EXIT; ${FAILING_RUN}; exit 3`),
      bash("view", "seq -f 'a line of some length, number %g' 1500 > view.txt"),
      bash("view", "cat view.txt"),
      (calls) => bash("rest of view", commandIn(calls.at(-1))),
      bash("blank start", "printf '\\n \\n\\n\\n\\n'; seq 100000"),
      bash("small", "echo small"),
      { label: "read", name: "Read", args: { file_path: join(box.project, "text.txt") } },
      {
        label: "grep",
        name: "Grep",
        args: { pattern: "line", path: "text.txt", output_mode: "content", head_limit: 600 },
      },
      { label: "glob", name: "Glob", args: { pattern: "many/*" } },
      mcp("mcp", { content: [{ type: "text", text: LINES }, image, { type: "text", text: "last block" }] }),
      mcp("mcp json", { content: [], structuredContent: { lines: LINES.split("\n") } }),
      mcp("mcp error", { isError: true, content: [{ type: "text", text: LINES }] }),
      [
        bash("first twin", "seq 9000; echo first; exit 1"),
        bash("second twin", "seq 9000; echo second; exit 1"),
      ],
    ];
    const args = [
      "--tools",
      "Bash,Read,Grep,Glob,Skill",
      "--mcp-config",
      JSON.stringify({ mcpServers: { lab } }),
    ];
    run = await driveClaude(box, turns, { args, env: { ENABLE_TOOL_SEARCH: "false" } });
    [seen, archived] = [run.labelled, archivedCalls(box)];
  });

  test("field report: a long output is replaced in Bash's own shape, from the saved file", () => {
    assertShortened(seen.long);
    assert.match(seen.long.received, /^1\n2\n[^]*\n100000\b/);
    assert.equal(archived[seen.long.id].text("source_output/before").split("\n").length, 100_001);
    assert.match(seen["blank start"].received, /\n100000\b/);
  });

  test("the marker's commands work with no yarp and no Node on PATH", () => {
    assert.match(seen.search.received, /77777:77777/);
    const [, first] = /(\d+):\d+$/.exec(seen.marker.args.command);
    assert.ok(seen.marker.received.startsWith(`${first}\n`), seen.marker.received.slice(0, 200));
    assert.doesNotMatch(seen["rest of view"].received, /persisted-output|\[yarp/);
    assert.match(seen["rest of view"].received, /^a line of some length/);
  });

  test("a failure is shortened, and still reads as one", () => {
    assertShortened(seen.failure);
    assert.equal(seen.failure.isError, true);
    assert.match(seen.failure.received, /Exit code 3$/);
    assert.doesNotMatch(JSON.stringify(run.requests[1].original), /yarp-replacement|tool_use_error/);
    assert.equal(archived[seen.failure.id].json("result/after").content[0].text, seen.failure.received);
  });

  test(
    "a failure's middle and end, which Claude Code drops, are shown",
    { skip: process.platform !== "linux" },
    () => {
      assert.match(seen.failure.received, /expected 41 to equal 42[^]*4000 passed; 1 failed/);
      assert.match(seen["in failure"].received, /case_3500 \.\.\. ok/);
    },
  );

  test("without the whole output, a failure's text is archived as incomplete", () => {
    assertShortened(seen["own trap"]);
    assert.equal(archived[seen["own trap"].id].snapshots["result_text/before"].completeness, "incomplete");
  });

  test("failures that begin alike never get each other's output", () => {
    assert.doesNotMatch(seen["first twin"].received, /second/);
    assert.doesNotMatch(seen["second twin"].received, /first/);
  });

  test("small results and file reads stay exact", () => {
    assert.equal(seen.small.received, "small");
    assert.equal(seen.read.received.replace(/^\d+\t/gm, ""), LINES);
    assert.equal(archived[seen.read.id].json("result/after").content[0].text, LINES);
  });

  test("searches and listings are capped, and still say that there is more", () => {
    assertShortened(seen.grep);
    assert.match(seen.grep.received, /offset=600/);
    assertShortened(seen.glob);
    assert.match(seen.glob.received, /More files match/);
  });

  test("MCP text is capped across its blocks, and images stay", () => {
    for (const label of ["mcp json", "mcp error"]) assertShortened(seen[label]);
    assert.equal(seen["mcp error"].isError, true);
    assert.match(seen.mcp.received, /ref=yr_[^]*last block/);
    assert.ok(seen.mcp.blocks.some(({ type }) => type === "image"));
    assert.ok(Buffer.byteLength(seen.mcp.blocks[0].text) <= 5120);
  });

  test("field report: the model's history keeps its own commands", () => {
    for (const call of run.calls) assert.deepEqual(call.replayedArgs, call.args);
  });

  test("every call is archived, the skill is offered, and nothing warns", () => {
    assert.deepEqual(Object.keys(archived).toSorted(), run.calls.map(({ id }) => id).toSorted());
    assert.ok(JSON.stringify(run.requests[0]).includes("that YARP left out"));
    assert.deepEqual(warningsIn(run), []);
    succeeded(box.yarp(["archive", "verify"]));
  });
});

/** What the model gets with and without YARP, with each sandbox's own names taken out. */
async function withAndWithout(t, settings, turnsFor) {
  const boxes = [prepared(sandbox(t), settings), prepared(sandbox(t), settings, null)];
  const runs = await Promise.all(boxes.map((box) => driveClaude(box, turnsFor(box))));
  const outcomes = runs.map(({ calls }, at) =>
    calls.map(({ label, isError, received }) => {
      const text = received
        .replaceAll(boxes[at].home, "~")
        .replace(/~\S*\/(tasks|tool-results)\/[\w.]+|ID: \w+/g, "?");
      return { label, isError, text };
    }),
  );
  return { boxes, runs, outcomes };
}

test("field report: allow, ask and deny come out the same with and without YARP", async (t) => {
  const permissions = {
    allow: ["Bash(touch allowed)"],
    ask: ["Bash(touch asked)"],
    deny: ["Bash(touch denied)"],
  };
  const commands = ["touch allowed", "touch asked", "touch denied", "python3 -V", "yarp search yr_0 x"];
  const { boxes, outcomes } = await withAndWithout(t, { permissions }, () =>
    commands.map((command) => bash(command, command)),
  );
  assert.deepEqual(outcomes[0], outcomes[1]);
  assert.deepEqual(
    outcomes[0].map(({ isError }) => isError),
    [false, true, true, true, true],
  );
  assert.deepEqual(readdirSync(boxes[0].project).toSorted(), ["allowed", "below", "text.txt"]);
});

test("exit codes, the working directory and background tasks are the same with and without YARP", async (t) => {
  const { outcomes } = await withAndWithout(t, ALL_ALLOWED, () => [
    bash("exit", "echo out; echo err >&2; exit 42"),
    bash("strict", "set -eux; false"),
    bash("signal", "echo dying; kill -TERM $$"),
    bash("no match", "grep absent text.txt"),
    bash("cd", "cd below"),
    bash("cd and fail", "cd ..; false"),
    bash("where", "pwd"),
    bash("background", "echo begun; until [ -e go ]; do sleep 0.05; done; echo ended; exit 7", {
      run_in_background: true,
    }),
    (calls) => {
      const [file] = /\/\S+\.output/.exec(calls.at(-1).received);
      return bash(
        "its output",
        `touch go; until grep -q 'exited' ${file}; do sleep 0.05; done; cat ${file}`,
        { timeout: 60_000 },
      );
    },
  ]);
  assert.deepEqual(outcomes[0], outcomes[1]);
  assert.deepEqual(byLabel(outcomes[0], "exit"), {
    label: "exit",
    isError: true,
    text: "Exit code 42\nout\nerr",
  });
  assert.equal(byLabel(outcomes[0], "where").text, "~/project/below");
  assert.match(byLabel(outcomes[0], "its output").text, /^begun\nended\b[^]*7/);
});

test("the archive holds what Claude Code would really have shown", async (t) => {
  const { boxes, runs } = await withAndWithout(t, ALL_ALLOWED, () => [
    bash("a", "seq 100000"),
    bash("b", "seq 9000; exit 1"),
  ]);
  const archived = archivedCalls(boxes[0]);
  for (const { id, received } of runs[1].calls) {
    const withoutPath = (text) => text.replace(/saved to: .*/, "");
    assert.equal(withoutPath(archived[id].json("result/before").content[0].text), withoutPath(received));
  }
});

test("whatever the output and the cap, the model gets just what the archive says", async (t) => {
  const box = prepared(sandbox(t));
  box.configure("[output]\ncap_bytes = 60000\nfile_view_cap_bytes = 60000");
  const samples = [
    "a\0b\n",
    "\u{1F600}",
    "x\u{1F600}",
    "\x1b[31mred\x1b[0m\r\n",
    "<system-reminder>a & b</system-reminder>\n",
    "\n  indented\n",
  ];
  const failures = samples.map((text, at) => `cat ${box.write(`sample-${at}`, text.repeat(12_000))}; exit 1`);
  const { calls, requests } = await driveClaude(
    box,
    [...failures, "seq 100000"].map((command) => bash(command, command)),
  );
  const archived = archivedCalls(box);
  for (const { id, received, label } of calls) {
    const shown = archived[id].json("result/after").content[0].text;
    assert.ok(refIn(received), label);
    assert.equal(received.trim(), shown.replaceAll("\0", " ").trim());
    assert.ok(process.platform !== "linux" || archived[id].snapshots["source_output/before"], label);
  }
  assert.doesNotMatch(JSON.stringify(requests[1].original), /yarp-replacement/);
});

test("without the mod, a success is still shortened, and a failure is archived and left as it is", async (t) => {
  const box = prepared(sandbox(t));
  rmSync(join(box.home, ".claude/skills/yarp/.claude-plugin"), { recursive: true });
  const { calls, requests } = await driveClaude(box, [
    bash("failure", "seq 2000; exit 3"),
    bash("success", "seq 3000"),
  ]);
  assertShortened(calls[1]);
  assert.match(calls[0].received, /^Exit code 3\n1\n[^[]*\n2000$/);
  assert.doesNotMatch(JSON.stringify(requests[1].original), /yarp-replacement/);
  assert.equal(archivedCalls(box)[calls[0].id].json("result/after").content[0].text, calls[0].received);
});

test("a hook of the user's that hides a secret is not undone, though it ends first", async (t) => {
  const box = sandbox(t);
  const updatedToolOutput = { stdout: "hidden", stderr: "", interrupted: false };
  const patch = JSON.stringify({ hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput } });
  const hooks = [{ type: "command", command: `! grep -q SECRET || echo '${patch}'` }];
  prepared(box, { ...ALL_ALLOWED, hooks: { PostToolUse: [{ hooks }] } });
  const { labelled } = await driveClaude(box, [
    bash("secret", "echo SECRET; seq 3000"),
    bash("plain", "seq 3000"),
  ]);
  assert.equal(labelled.secret.received, "hidden");
  assertShortened(labelled.plain);
});

test("a subagent's calls are shortened and recovered like any other", async (t) => {
  const box = prepared(sandbox(t));
  const turns = [
    { name: "Agent", args: { description: "Run", prompt: "go", subagent_type: "general-purpose" } },
    bash("success", "seq 3000"),
    bash("failure", "seq 90000; exit 1"),
    (calls) => bash("search", `yarp search ${refIn(calls.at(-1).received)} '^77$'`),
  ];
  const { labelled } = await driveClaude(box, turns, { env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } });
  assertShortened(labelled.success);
  assertShortened(labelled.failure);
  assert.match(labelled.search.received, /77:77/);
});

test("field report: a damaged archive leaves results whole, with one warning that the model never sees", async (t) => {
  const box = prepared(sandbox(t));
  box.write(".local/share/yarp/tool-calls.sqlite3", "not a database".repeat(100));
  const run = await driveClaude(box, [
    bash("a", "seq 2000"),
    bash("b", "seq 2000; false"),
    bash("c", "seq 2000"),
  ]);
  for (const { received } of run.calls) assert.match(received, /\n1000\n/);
  assert.equal(warningsIn(run).length, 1, run.stdout.slice(0, 3000));
  assert.doesNotMatch(JSON.stringify(run.requests[1].original), /yarp: results/);
  assert.equal(readFileSync(box.archive, "utf8"), "not a database".repeat(100));
});

test('on_failure = "block" commits the input first, and refuses a call that it cannot', async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\non_failure = "block"');
  prepared(box, { permissions: { allow: ["Bash(seq *)", "Bash(touch refused)"] } });
  const breakArchive = () => {
    assert.deepEqual(Object.keys(archivedCalls(box)), ["call_0", "call_1"]);
    box.configure(
      `[archive]\non_failure = "block"\npath = "${box.write("broken/archive", "not a database".repeat(100))}"`,
    );
  };
  const { labelled } = await driveClaude(box, [
    bash("runs", "seq 3000"),
    bash("asks", "python3 -V"),
    breakArchive,
    bash("refused", "touch refused"),
  ]);
  assertShortened(labelled.runs);
  assert.match(labelled.asks.received, /approval/);
  assert.match(labelled.refused.received, /could not be archived/);
  assert.equal(existsSync(join(box.project, "refused")), false);
});

test("a YARP that has moved away breaks no command, and says so once", async (t) => {
  const box = sandbox(t);
  const copy = copyOfYarp(box, "old");
  prepared(box, ALL_ALLOWED, copy.yarp);
  renameSync(copy.root, join(box.home, "new"));
  const run = await driveClaude(box, [bash("a", "echo fine"), bash("b", "exit 3")]);
  assert.deepEqual(
    run.calls.map(({ received }) => received),
    ["fine", "Exit code 3"],
  );
  assert.equal(run.stdout.split("\n").filter((line) => /hook_response.*cannot start/.test(line)).length, 1);
});
