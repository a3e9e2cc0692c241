import assert from "node:assert/strict";
import { test } from "node:test";
import { plugin } from "../../hooks/opencode/plugin.ts";
import { servicesIn } from "../broker/support.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { sandbox } from "../support/sandbox.ts";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");

function openCode(t, box = sandbox(t), options = {}) {
  const toasts = [];
  const client = { tui: { showToast: async ({ body }) => toasts.push(body.message) } };
  const hooks = plugin({ directory: box.project, client }, options, servicesIn(box));
  t.mock.method(console, "error", () => {});
  const ids = (callID, tool = "bash") => ({ sessionID: "s", callID, tool });
  const begin = (callID, tool, args = { command: "./script" }) =>
    hooks["tool.execute.before"](ids(callID, tool), { args });
  async function call(callID, tool, result, args = { command: "./script" }) {
    await begin(callID, tool, args);
    await hooks["tool.execute.after"]({ ...ids(callID, tool), args }, result);
    return result;
  }
  return { box, hooks, toasts, begin, call };
}

test("the saved file is used only if OpenCode's own fields name it and no plugin has changed the text", async (t) => {
  const { box, hooks, call } = openCode(t);
  const outputPath = box.write("saved", numbers(1, 9000));
  const tail = numbers(7001, 9000);
  const cut = (text) => `...output truncated...\n\nFull output saved to: ${outputPath}\n\n${text}`;
  const metadata = { exit: 2, truncated: true, outputPath, output: `...\n\n${numbers(5001, 9000)}` };
  assert.match((await call("whole", "bash", { output: cut(tail), metadata })).output, /^1\n[^]*Exit code 2$/);
  await call("redacted", "bash", { output: cut(tail.replace("8000", "****")), metadata });
  await call("redacted with its copy", "bash", {
    output: cut(tail.replace("8000", "****")),
    metadata: { ...metadata, output: "" },
  });
  const head = `${numbers(1, 2000)}\n...7000 lines truncated...\n\nFull output saved to: ${outputPath}`;
  await call("other", "custom", { output: head, metadata });
  await call("other, redacted", "custom", { output: head.replace("1000", "****"), metadata });
  await call("other, replaced", "custom", { output: "withheld", metadata });
  await call("forged", "bash", { output: cut(tail), metadata: { exit: 0, truncated: false, output: tail } });
  await hooks.dispose();
  const withFile = Object.values(archivedCalls(box)).filter(
    ({ snapshots }) => snapshots["source_output/before"],
  );
  assert.deepEqual(
    withFile.map(({ sourceCallId }) => sourceCallId),
    ["whole", "other"],
  );
});

test("notices and attachments stay, and reads and a script's calls are exact", async (t) => {
  const { hooks, begin, call } = openCode(t);
  const long = numbers(1, 3000);
  const limit = "(Results truncated. Consider using a more specific path or pattern.)";
  const search = await call("1", "grep", { output: `${long}\n\n${limit}`, metadata: { truncated: true } });
  assert.ok(search.output.includes("ref=yr_") && search.output.endsWith(limit));
  const content = [
    { type: "image" },
    { type: "text", text: long },
    { type: "resource", resource: { text: "tail" } },
  ];
  const [image, text, ...none] = (await call("2", "lab_echo", { content })).content;
  assert.deepEqual([image, none], [{ type: "image" }, []]);
  assert.match(text.text, /ref=yr_[^]*tail/);

  assert.equal((await call("3", "read", { output: long })).output, long);
  await begin("4", "execute");
  assert.equal((await call("4/1", "lab_echo", { content })).content, content);
  await hooks.dispose();
});

test("a call that threw is told from one that never ran", async (t) => {
  const { box, hooks, begin } = openCode(t);
  for (const [callID, error] of [
    ["threw", "File not found"],
    ["refused", "The user rejected permission to use this"],
  ]) {
    await begin(callID);
    await hooks.event({
      event: { properties: { part: { sessionID: "s", callID, state: { status: "error", error } } } },
    });
  }
  await hooks.dispose();
  const { threw, refused } = archivedCalls(box);
  assert.deepEqual([threw.executed, threw.isError, refused.executed], [true, true, false]);
});

test("an invalid configuration leaves results alone and warns once", async (t) => {
  const box = sandbox(t);
  box.configure("nonsense");
  const { call, toasts } = openCode(t, box);
  for (const id of ["1", "2"])
    assert.equal((await call(id, "bash", { output: numbers(1, 3000) })).output, numbers(1, 3000));
  assert.equal(toasts.length, 1);
});

test('an invalid configuration that says "block" refuses calls', async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\non_failure = "block"\nmistyped = 1');
  await assert.rejects(openCode(t, box).begin("1"), /not run.*mistyped/);
});

test("the agent's shell gets yarp, under the Node that it was installed with", async (t) => {
  const env = { PATH: "/from/another/plugin" };
  await openCode(t, undefined, { node: process.execPath }).hooks["shell.env"]({}, { env });
  assert.match(env.PATH, /dist\/shell:\/from\/another\/plugin$/);
  env.PATH = "/from/a/later/one";
  assert.match({ ...env }.PATH, /dist\/shell:\/from\/a\/later\/one$/);
  assert.equal(env.YARP_NODE, process.execPath);
});
