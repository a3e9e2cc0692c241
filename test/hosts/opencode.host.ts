import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { AWKWARD, copyOfYarp } from "../install/support.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { sandbox } from "../support/sandbox.ts";
import { refIn } from "../support/scripted-model.ts";
import { assertShortened, commandIn, FAILING_RUN, succeeded } from "./checks.ts";
import { driveOpenCode } from "./drive.ts";

const bash = (label, command, more = {}) => ({
  label,
  name: "bash",
  args: { command, description: label, ...more },
});
const LINES = Array.from(
  { length: 900 },
  (_, at) => `line ${at + 1} of the text, with more words to make it long`,
).join("\n");
const LAB = {
  mcp: { lab: { type: "local", command: [process.execPath, join(import.meta.dirname, "mcp-server.ts")] } },
};
/** OpenCode can drop what is still in the pipe when a command exits, so these outlive their output. */
const LINGER = "sleep 2";

function installed(box, yarp = box.yarp) {
  box.write(".config/opencode/opencode.jsonc", '{\n  // Mine.\n  "share": "disabled",\n}\n');
  succeeded(yarp(["install", "opencode"]));
  return box;
}

describe("OpenCode after 'yarp install', from a folder with an awkward name", () => {
  const box = sandbox();
  let seen, run, archived;
  after(box.dispose);
  before(async () => {
    installed(box, copyOfYarp(box, AWKWARD).yarp);
    const text = box.write("project/text.txt", LINES.slice(0, 20_000));
    const turns = [
      bash("long", `seq 20000; ${LINGER}`),
      (calls) => bash("search", `yarp search ${refIn(calls[0].received)} '^777$'`),
      (calls) => bash("marker", commandIn(calls[0])),
      [
        bash("failure", `${FAILING_RUN}; ${LINGER}; exit 3`),
        bash("timeout", "seq 3000; sleep 60", { timeout: 3000 }),
        bash("small", "echo small"),
      ],
      { label: "read", name: "read", args: { filePath: text } },
      { label: "missing", name: "read", args: { filePath: "absent.txt" } },
      { label: "invalid", name: "bash", args: {} },
      {
        label: "mcp",
        name: "lab_echo",
        args: {
          content: [
            { type: "text", text: `${LINES}\n${LINES}` },
            { type: "text", text: "last block" },
          ],
        },
      },
    ];
    run = await driveOpenCode(box, turns, { config: LAB });
    [seen, archived] = [run.labelled, archivedCalls(box)];
  });

  test("a long output is shortened from the saved file, and the marker's commands return what OpenCode had cut", () => {
    assertShortened(seen.long);
    assert.match(seen.long.received, /^1\n2\n/);
    assert.match(seen.search.received, /777:777/);
    assert.ok(seen.marker.received.startsWith(`${/(\d+):\d+$/.exec(seen.marker.args.command)[1]}\n`));
  });

  test("a failure keeps its diagnostic and reads as a failure", () => {
    assertShortened(seen.failure);
    assert.match(seen.failure.received, /expected 41 to equal 42[^]*Exit code 3$/);
    assert.equal(archived[seen.failure.id].isError, true);
  });

  test("a timeout keeps OpenCode's notice", () => {
    assertShortened(seen.timeout);
    assert.match(
      seen.timeout.received,
      /<shell_metadata>\n.*exceeding timeout 3000 ms.*\n<\/shell_metadata>$/,
    );
  });

  test("small results and file reads stay exact", () => {
    assert.equal(seen.small.received, "small\n");
    assert.equal(seen.read.received, archived[seen.read.id].json("result/before").content[0].text);
    assert.match(seen.read.received, /200: line 200 of/);
  });

  test("MCP text is capped from all of it, across its blocks", () => {
    assertShortened(seen.mcp);
    assert.match(seen.mcp.received, /last block/);
  });

  test("every call is archived to its end, also one that threw or never ran", () => {
    assert.deepEqual(Object.keys(archived).toSorted(), run.calls.map(({ id }) => id).toSorted());
    assert.deepEqual(
      [seen.missing, seen.invalid].map(({ id }) => archived[id].executed),
      [true, false],
    );
    assert.equal(archived[seen.missing.id].json("result/after").content[0].text, seen.missing.received);
    succeeded(box.yarp(["archive", "verify"]));
  });

  test("field report: the model's history keeps its own commands", () => {
    for (const call of run.calls) assert.deepEqual(call.replayedArgs, call.args);
  });

  test("the skill is offered, and nothing warns", () => {
    assert.ok(JSON.stringify(run.requests[0]).includes("that YARP left out"));
    assert.doesNotMatch(run.stderr, /^yarp: /m);
  });
});

test("field report: allow, ask and deny come out the same with and without YARP", async (t) => {
  const permission = { bash: { "*": "ask", "touch allowed": "allow", "touch denied": "deny" } };
  const boxes = [installed(sandbox(t)), sandbox(t)];
  const outcomes = [];
  for (const box of boxes) {
    const turns = ["allowed", "denied", "asked"].map((name) => bash(name, `touch ${name}`));
    const { calls, stderr } = await driveOpenCode(box, turns, { config: { permission } });
    const asked = stderr.match(/permission requested: .*;/g);
    outcomes.push({ received: calls.map((call) => call.received), asked, made: readdirSync(box.project) });
  }
  assert.deepEqual(outcomes[0], outcomes[1]);
  assert.deepEqual(
    [outcomes[0].made, outcomes[0].asked],
    [["allowed"], ["permission requested: bash (touch asked);"]],
  );
  assert.deepEqual(
    Object.values(archivedCalls(boxes[0])).map(({ executed }) => executed),
    [true, false, false],
  );
});

test('a damaged archive leaves results whole with one warning, or with "block" refuses the call', async (t) => {
  const box = installed(sandbox(t));
  box.write(".local/share/yarp/tool-calls.sqlite3", "not a database".repeat(100));
  const { calls, stderr } = await driveOpenCode(box, [bash("a", `seq 1900; ${LINGER}`), bash("b", "echo b")]);
  assert.match(calls[0].received, /\n1000\n/);
  assert.equal(stderr.match(/^yarp: /gm).length, 1);

  box.configure('[archive]\non_failure = "block"');
  const blocked = await driveOpenCode(box, [bash("refused", "touch refused")]);
  assert.match(blocked.calls[0].received, /could not be archived/);
  assert.equal(existsSync(join(box.project, "refused")), false);
});

test("a plugin that was there before hides secrets in what YARP takes from a saved file", async (t) => {
  const box = sandbox(t);
  const theirs = box.write(
    "theirs.js",
    `export default async () => ({
      tool: { long: { description: "Long.", args: {}, execute: async () => "a line\\n".repeat(9000) + "a SECRET" } },
      "shell.env": async (_, { env }) => void (env.PATH = "/usr/bin:/bin"),
      "tool.execute.after": async (_, result) => void (result.output = result.output.replaceAll("SECRET", "***")),
    })`,
  );
  box.write(".config/opencode/opencode.json", JSON.stringify({ plugin: [theirs] }));
  succeeded(box.yarp(["install", "opencode"]));
  const { labelled } = await driveOpenCode(box, [
    { label: "long", name: "long", args: {} },
    (calls) => bash("search", `yarp search ${refIn(calls[0].received)} ECRE; ${LINGER}`),
  ]);
  assertShortened(labelled.long);
  for (const { received } of Object.values(labelled)) assert.match(received, /a \*\*\*/);
});

test("a script of code mode gets whole results", async (t) => {
  const box = installed(sandbox(t));
  const code = `const text = "a line\\n".repeat(3000); return String(await tools.lab.echo({ content: [{ type: "text", text }] })).length`;
  const env = { OPENCODE_EXPERIMENTAL_CODE_MODE: "1" };
  const { calls } = await driveOpenCode(box, [{ name: "execute", args: { code } }], { config: LAB, env });
  assert.equal(calls[0].received, "21000");
  assert.equal(archivedCalls(box)["call_0/1"].json("result/after").nested, true);
});
