import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { toolOutput, toolUse } from "../../hooks/pi/tools.ts";

function partsOf(tool, text, fields = {}, progress) {
  const result = { content: [{ type: "text", text }], isError: false, ...fields };
  const { content: _, isError: __, extras: ___, ...parts } = toolOutput(tool, result, progress);
  return JSON.parse(JSON.stringify(parts));
}

test("a tool is known by its name and input, and odd input is only text", () => {
  assert.deepEqual(toolUse("exec_command", { cmd: "ls" }), { kind: "shell", command: "ls" });
  assert.deepEqual(toolUse("read", { path: "a", offset: 40 }), {
    kind: "file-view",
    path: "a",
    firstLine: 40,
  });
  assert.equal(toolUse("read", { path: "a", offset: -3 }).firstLine, 1);
  assert.deepEqual(
    ["grep", "find", "ls"].map((name) => toolUse(name, {}).kind),
    ["search", "list", "list"],
  );
  for (const input of [null, "ls", { command: 1 }]) assert.equal(toolUse("bash", input).kind, "other");
  assert.equal(toolUse("other", { "": "ls", command: "ls" }).kind, "other");
});

test("without structuredContent, the exit code comes from Pi's last line and completeness is unknown", () => {
  assert.deepEqual(partsOf("bash", "out\n\n\nCommand exited with code 2", { isError: true }), {
    text: "out\n",
    notices: "Command exited with code 2",
    exitCode: 2,
    completeness: "unknown",
  });
  assert.equal(partsOf("bash", "out\n\nCommand exited with code 2").notices, "");
  assert.equal(partsOf("bash", "Command aborted", { isError: true }).text, "");
});

test("when Pi could not save its file, the output is whole only if structuredContent has all of it", () => {
  const text = "b\n\n[Showing lines 2-2 of 2. Could not save the full output: ENOSPC]";
  const details = { truncation: { content: "b" }, fullOutputError: "ENOSPC" };
  const parts = (truncated) =>
    partsOf("bash", text, { details, structuredContent: { output: "a\nb", truncated } });
  const notices = "[Could not save the full output: ENOSPC]";
  assert.deepEqual(parts(false), { text: "a\nb", notices, completeness: "complete" });
  const changed = { details, structuredContent: { output: "a\nsecret", truncated: false } };
  assert.equal(partsOf("bash", text, changed).text, "b");
  assert.deepEqual(parts(true), { text: "b", notices, completeness: "incomplete" });
});

test("an aborted call's file is taken from its last update, and only if Pi's notice agrees", () => {
  const progress = { details: { truncation: { content: "b" }, fullOutputPath: "/pi.log" } };
  const excerptsFor = (named) =>
    partsOf(
      "bash",
      `b\n\n[Showing lines 2-2 of 2. Full output: ${named}]\n\nCommand aborted`,
      { isError: true },
      progress,
    ).excerpts;
  assert.deepEqual([excerptsFor("/pi.log"), excerptsFor("/other")], [["b"], []]);
});

test("text that only looks like a notice stays part of the output", () => {
  const shell = "a\n\n[Showing lines 1-1 of 9. Full output: /x]";
  assert.equal(partsOf("bash", shell, { structuredContent: { output: shell } }).text, shell);
  assert.equal(
    partsOf("bash", `${shell}\n\nCommand aborted`, { isError: true }, { details: {} }).text,
    shell,
  );
  const file = "a\n\n[Showing lines 1-1 of 9. Use offset=2 to continue.]";
  assert.equal(partsOf("read", file, { structuredContent: file }).text, file);
});

test("any result of any tool gives a part of its own text, and no path", async () => {
  const piece = fc.constantFrom(
    "\n",
    "\n\n",
    "x",
    "[",
    "]",
    "Command aborted",
    "Output:\n",
    "Wall time\n",
    "limit reached",
    "[Showing lines 1-2 of 3. ",
    "Full output: /f",
    "Use offset=3 to continue.",
  );
  const tool = fc.constantFrom("bash", "read", "grep", "exec_command", "codemode", "other");
  const property = fc.property(
    tool,
    fc.array(piece),
    fc.boolean(),
    fc.jsonValue(),
    (name, pieces, isError, details) => {
      const parts = partsOf(name, pieces.join(""), { isError, details, structuredContent: details });
      assert.ok(pieces.join("").includes(parts.text));
      assert.equal(parts.fullOutputPath, undefined);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
