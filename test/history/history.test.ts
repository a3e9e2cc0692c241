import assert from "node:assert/strict";
import { test } from "node:test";
import { installOldArchive } from "../support/archive.ts";
import { needsShared, sandbox } from "../support/sandbox.ts";
import { resultOf, shortened } from "./archive-builder.ts";
import { archiveOf, CONTROL_CODE, HOSTILE, HOUR_MS, lines, NOW_MS } from "./support.ts";

const commandsOf = (calls) => calls.map(({ command, subject }) => command ?? subject);

test("history lists the latest calls with time, agent, status, sizes, reference and command", async (t) => {
  const { refs, yarp } = archiveOf(t, [
    {
      command: "make\n  test",
      isError: true,
      ...shortened(lines(2000), "x".repeat(900)),
      after: resultOf("x".repeat(900), { exitCode: 2 }),
    },
    { tool: "read", agent: "opencode", input: { filePath: "/srv/app/a.ts" }, output: "é" },
    { command: "sleep 99", unfinished: true },
  ]);
  assert.equal(
    (await yarp("history")).stdout,
    `TIME              AGENT     EXIT   BEFORE    AFTER  REF                                  COMMAND
2026-03-01 12:00  pi        -           -        -  ${refs[2]}  sleep 99
2026-03-01 12:00  opencode  ok        2 B      2 B  ${refs[1]}  read a.ts
2026-03-01 12:00  pi        2     18.9 kB    900 B  ${refs[0]}  make test
`,
  );
});

test("each filter narrows the list, and they combine", async (t) => {
  const { json, yarp } = archiveOf(t, [
    { command: "old", atMs: NOW_MS - 30 * HOUR_MS, session: "abc-1", directory: "/srv/app" },
    {
      command: "sibling",
      atMs: NOW_MS - 3 * HOUR_MS,
      session: "abd-2",
      directory: "/srv/app2",
      isError: true,
    },
    {
      command: "below",
      atMs: NOW_MS - 2 * HOUR_MS,
      session: "abc-1",
      directory: "/srv/app/src",
      tool: "Bash",
    },
    { input: { path: "file" }, atMs: NOW_MS - HOUR_MS, agent: "shell", tool: "read", directory: null },
  ]);
  const expected = {
    "--since 2h": ["file", "below"],
    "--since 2026-03-03": ["file", "below", "sibling"],
    "--before 2h": ["sibling", "old"],
    "--session abc": ["below", "old"],
    "--session %": [],
    "--agent shell": ["file"],
    "--dir /srv/app/": ["below", "old"],
    "--dir /": ["below", "sibling", "old"],
    "--tool bash": ["below", "sibling", "old"],
    "--failed": ["sibling"],
    "--tool bash --session ab --since 1d -n 1": ["below"],
  };
  for (const [flags, commands] of Object.entries(expected)) {
    assert.deepEqual(commandsOf(await json(`history ${flags}`)), commands, flags);
  }
  assert.equal((await yarp("history --tool none")).stdout, "No calls found.\n");
  const { status, stderr } = await yarp("history --since yesterday");
  assert.equal(status, 64);
  assert.match(stderr, /--since takes an age such as/);
});

test("--grep finds lines that the model never saw, in results of every shape", async (t) => {
  const { json, yarp, refs } = archiveOf(t, [
    { command: "hidden", ...shortened(`${lines(50)}\x1b[31mNeedle\x1b[0m one\nneedle two\n`, "short") },
    { command: "needle only in the command", output: "hay" },
    { command: "plain", output: "a\nneedle\n" },
    { command: "foreign", before: { stdout: "", stderr: "needle" } },
    { command: "unfinished", unfinished: true },
  ]);
  const found = await json("history --grep ne+dle -i");
  assert.deepEqual(commandsOf(found), ["foreign", "plain", "hidden"]);
  assert.deepEqual(found[2].grep, { matches: 2, source: "result_text", line: 51, text: "Needle one" });
  assert.match(
    (await yarp("history --grep Needle")).stdout,
    new RegExp(`${refs[0]}  hidden\n  result_text:51: Needle one\n$`),
  );
  assert.equal((await yarp("history --grep ne+dle -F")).status, 1);
  assert.equal((await yarp("history -i")).status, 64);
});

test("on a terminal rows fit its width, NO_COLOR holds, and archived codes stay text", async (t) => {
  const { yarp, refs } = archiveOf(t, [
    {
      command: `${HOSTILE} ${"日本".repeat(80)}`,
      agent: "\x1b",
      output: `${HOSTILE}${"x".repeat(900)}hit`,
      isError: true,
    },
  ]);
  const { stdout } = await yarp("history --grep hit", { columns: 100, env: { NO_COLOR: "1" } });
  assert.doesNotMatch(stdout, CONTROL_CODE);
  assert.match(stdout, new RegExp(` ${refs[0].slice(0, 13)} .*…\n.*\\.\\.\\.x+hit\n$`));
  for (const line of stdout.split("\n")) assert.ok(line.replaceAll(/[日本]/g, "..").length <= 100, line);
  assert.match((await yarp("history", { columns: 100 })).stdout, /\x1b\[31mfailed/);
  assert.doesNotMatch((await yarp("history --json")).stdout, CONTROL_CODE);
});

test("whatever JSON another adapter stored is listed and shown", async (t) => {
  const shapes = [
    ["text", "text"],
    [{ content: "text" }, "text"],
    [{ output: "text", exit_code: 3 }, "text"],
    [
      [
        { type: "image", data: "AAAA" },
        { type: "text", text: "text" },
      ],
      "text",
    ],
    [{ rows: [1] }, '{"rows":[1]}'],
    [{ content: [null], exitCode: "x", shortening: 1 }, '{"content":[null],"exitCode":"x","shortening":1}'],
    [7, "7"],
    [null, ""],
  ];
  const { json, yarp, refs } = archiveOf(
    t,
    shapes.map(([shape]) => ({ input: shape, before: shape, atMs: 2 ** 53 - 1000 })),
  );
  assert.deepEqual(
    (await json("history")).map((call) => call.bytesAfter).toReversed(),
    shapes.map(([, text]) => text.length),
  );
  for (const [at, [, text]] of shapes.entries()) {
    assert.equal((await json(`show ${refs[at]}`)).shown, text);
    assert.equal((await yarp(`show ${refs[at]}`)).status, 0);
  }
  assert.equal((await json(`show ${refs[2]}`)).exitCode, 3);
  assert.equal((await yarp("report --html page.html")).status, 0);
});

test("0.2.1's calls are listed with what was done to them", needsShared, (t) => {
  const box = sandbox(t);
  installOldArchive(box);
  const calls = JSON.parse(box.yarp(["history", "--json"]).stdout);
  const row = (command) => {
    const { status, shortening, bytesBefore } = calls.find((call) => call.command === command);
    return [status, shortening, bytesBefore];
  };
  assert.deepEqual(row("cargo test"), ["failed", "summary", 9018 + 1681]);
  assert.deepEqual(row("cd app && cargo test"), ["ok", "summary", 5916]);
  assert.deepEqual(row("./report.sh"), ["ok", null, 160]);
  assert.deepEqual(row("sleep 1000"), ["unfinished", null, 0]);
  assert.deepEqual(row("./deploy.sh"), ["refused", null, 17]);
});

test("an exit code counts wherever a host or adapter stores it, for --failed too", async (t) => {
  const content = [{ type: "text", text: "boom" }];
  const { json, yarp } = archiveOf(t, [
    { tool: "exec_command", input: { cmd: "a" }, before: { content, exitCode: 1 } },
    { tool: "exec_command", input: { cmd: "b" }, before: { content, details: { exit_code: 2 } } },
    { tool: "shell", input: { command: ["ls", "c d"] }, before: { output: "", metadata: { exit_code: 3 } } },
    { tool: "exec_command", input: { cmd: "fine" }, before: { content, exitCode: 0 } },
  ]);
  assert.deepEqual(
    (await json("history --failed")).map(({ command, exitCode }) => [command, exitCode]),
    [
      ["ls 'c d'", 3],
      ["b", 2],
      ["a", 1],
    ],
  );
  assert.equal((await yarp("archive export --failed")).stdout.match(/\n/g).length, 3);
});

test("a time that is no date is shown as unknown, and a cut original is said to be cut", async (t) => {
  const sources = { "result_text/before": "end\n" };
  const { yarp, refs } = archiveOf(t, [{ atMs: 9e15, sources, completeness: "incomplete" }]);
  for (const line of ["history", "report", `show ${refs[0]}`])
    assert.match((await yarp(line)).stdout, /\?{4}-\?\?-\?\?/);
  const { stdout, stderr } = await yarp(`show ${refs[0]} --full`);
  assert.equal(stdout, "end\n");
  assert.match(stderr, /only the part/);
});
