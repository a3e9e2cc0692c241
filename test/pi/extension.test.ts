import assert from "node:assert/strict";
import { test } from "node:test";
import { register } from "../../hooks/pi/extension.ts";
import { installation } from "../../src/container.ts";
import { fakeSession } from "../capture/fakes.ts";

/** The extension over a fake archive and a fake of Pi's interactive interface. */
function extension(t, toml) {
  const fake = fakeSession(t, { toml });
  const handlers = new Map();
  const notices = [];
  const context = {
    cwd: fake.box.project,
    hasUI: true,
    ui: { notify: (...notice) => notices.push(notice) },
    sessionManager: { getSessionId: () => "s1", getHeader: () => null, getEntries: () => [] },
    isProjectTrusted: () => false,
  };
  const load = () => register({ on: (name, handler) => handlers.set(name, handler) }, fake.services);
  load();
  const fire = (name, event = {}) => handlers.get(name)(event, context);
  return { fake, handlers, notices, context, load, fire };
}

const CALL = { toolCallId: "c1", toolName: "bash", input: { command: "ls" } };

test("no handler throws, whatever Pi hands it, and the interface gets one warning", async (t) => {
  const { handlers, notices, fire } = extension(t);
  for (const name of handlers.keys()) assert.equal(await fire(name, null), undefined, name);
  assert.equal(notices.length, 1);
  assert.match(notices[0].join(" "), /^yarp: .* warning$/);
});

test("a writer that throws does not block the tool", async (t) => {
  const { fake, notices, fire } = extension(t);
  fake.answer = () => Promise.reject(new Error("broken"));
  assert.equal(await fire("tool_call", CALL), undefined);
  assert.equal(notices.length, 1);
});

test("nothing is written before a call or after shutdown, and `!` commands are left alone", async (t) => {
  const { fake, handlers, fire } = extension(t);
  await fire("session_start");
  await fire("session_shutdown");
  await fire("tool_call", CALL);
  assert.deepEqual(fake.sent, []);
  assert.ok(!handlers.has("user_bash"));
});

test("a reload puts yarp on PATH no second time", (t) => {
  const { fake, load } = extension(t);
  load();
  const { shellFolder } = fake.services.get(installation);
  assert.equal(process.env.PATH.split(":").lastIndexOf(shellFolder), 0);
});

test("a result that waits for its batch is staged, and a lone one is not", async (t) => {
  const { fake, fire } = extension(t);
  const result = { content: [{ type: "text", text: "a" }], isError: false };
  for (const ids of [["lone"], ["first", "second"]]) {
    for (const toolCallId of ids) await fire("tool_call", { ...CALL, toolCallId });
    await fire("tool_result", { ...CALL, ...result, toolCallId: ids[0] });
    await fire("tool_execution_end", { ...CALL, result, isError: false, toolCallId: ids[0] });
    await fire("message_end", { message: { role: "toolResult", toolCallId: ids[0], ...result } });
  }
  const endings = fake.operations().filter((name) => name !== "begin_call" && name !== "result_before");
  assert.deepEqual(endings, ["finish_call", "stage_result", "update_final_result"]);
});

test("what is typed to, or fetched from, the process of an excluded call is not stored", async (t) => {
  const { fake, fire } = extension(t, '[archive]\nexclude = ["psql"]');
  const started = { toolCallId: "start", toolName: "exec_command", input: { cmd: "psql", tty: true } };
  const text = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\ndb=#";
  await fire("tool_call", started);
  await fire("tool_result", { ...started, content: [{ type: "text", text }], isError: false });
  for (const id of [7, 8]) {
    const input = { session_id: id, chars: "select 1;\n" };
    await fire("tool_call", { toolCallId: `to-${id}`, toolName: "write_stdin", input });
  }
  assert.deepEqual(
    fake.sent.map(({ call }) => call.sourceCallId),
    ["to-8"],
  );
});
