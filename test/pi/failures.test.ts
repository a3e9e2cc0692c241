import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { archivedCalls } from "../support/archived-calls.ts";
import { bash, runPi } from "../support/pi.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { assertShortened, numbers, warnings, WITH_NEIGHBOURS } from "./support.ts";

const LONG = numbers(1, 1900);
const long = bash("seq 1900");
const DAMAGE = "not a database\n".repeat(500);
const damageArchive = (box) => box.write(".local/share/yarp/tool-calls.sqlite3", DAMAGE);

/** The run ended well, with every result as Pi made it and one warning. */
function assertUntouched(run, warning) {
  assert.equal(run.exit, 0);
  for (const { received } of run.calls) assert.equal(received, LONG);
  assert.equal(warnings(run).length, 1, run.stderr);
  assert.match(run.stderr, warning);
}

/** A copy of the build whose Pi bundles went through `change`. */
function changedExtension(box, change) {
  const dist = join(box.home, "copy/dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: (file) => !file.endsWith(".map") });
  box.write("copy/package.json", '{ "type": "module" }');
  for (const file of readdirSync(dist).filter((name) => name.endsWith("-pi.js"))) {
    writeFileSync(join(dist, file), change(readFileSync(join(dist, file), "utf8")));
  }
  return [join(dist, "pi.js")];
}

test("field report: a damaged archive gives one warning, whole results and an untouched file", async (t) => {
  const box = sandbox(t);
  damageArchive(box);
  assertUntouched(await runPi(box, [long, [long, long], long]), /cannot be archived/);
  assert.equal(readFileSync(box.archive, "utf8"), DAMAGE);
});

test('on_failure = "block" keeps a tool from running until the archive works', async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\non_failure = "block"');
  damageArchive(box);
  const run = await runPi(box, [bash("touch ran"), () => rmSync(box.archive), long]);
  assert.match(run.calls[0].received, /^yarp: the call was not run/);
  assert.ok(!existsSync(join(box.project, "ran")));
  assertShortened(run.calls[1].received);
});

test("field report: under a foreign lock the tools still run, and Pi still exits", async (t) => {
  const box = sandbox(t);
  let database;
  const lock = () => {
    database = new DatabaseSync(box.archive, { timeout: 30_000 });
    database.exec("BEGIN IMMEDIATE");
  };
  const run = await runPi(box, [long, lock, long, long]).finally(() => database.close());
  assertShortened(run.calls.shift().received);
  assertUntouched(run, /cannot be archived/);
});

test("an invalid configuration turns the extension off until a reload, naming key and line", async (t) => {
  const box = sandbox(t);
  box.configure("[output]\ncap_bytes = 12");
  const mend = () => {
    assert.ok(!existsSync(box.archive));
    box.configure("[output]\ncap_bytes = 2000");
    return [];
  };
  const run = await runPi(box, [long, long, mend, long], {
    extensions: WITH_NEIGHBOURS,
    args: ["go", "/again"],
  });
  const { received } = run.calls.pop();
  assertUntouched(run, /off until \/reload: .*line 3: output.cap_bytes/);
  assertShortened(received);
  assert.ok(received.length <= 2000);
});

test('a slip in the configuration does not undo on_failure = "block"', async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\non_failure = "block"\nexclude = [psql]');
  const run = await runPi(box, [bash("touch ran")]);
  assert.match(run.calls[0].received, /^yarp: the call was not run.*line 4/);
  assert.ok(!existsSync(join(box.project, "ran")));
  assert.match(warnings(run).join(), /^yarp: every tool call is refused until \/reload/);
});

test("Pi's file of an excluded call stays excluded after a reload", async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["seq"]');
  const reread = (calls) => bash(`head -n 1900 ${/Full output: (.*)\]/.exec(calls[0].received)[1]}`);
  const turns = [bash("seq 5000"), () => [], reread, { id: "stored", ...bash("true") }];
  const run = await runPi(box, turns, { extensions: WITH_NEIGHBOURS, args: ["go", "/again"] });
  assert.equal(run.calls[1].received, LONG);
  assert.deepEqual(Object.keys(archivedCalls(box)), ["stored"]);
});

test("an extension of another version than the broker says what to restart", async (t) => {
  const box = sandbox(t);
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const extensions = changedExtension(box, (code) => code.replaceAll(`"${version}"`, '"0.0.1"'));
  assertUntouched(await runPi(box, [long, long], { extensions }), /off for this session.*restart/i);
});

test("a bundle that throws at import does not stop Pi", async (t) => {
  const box = sandbox(t);
  const extensions = changedExtension(box, (code) => `throw new Error("broken");\n${code}`);
  assertUntouched(await runPi(box, [long], { extensions }), /broken/);
});

test("field report: what archive.exclude names is neither stored nor shortened, also through a script or Pi's file", async (t) => {
  const box = sandbox(t);
  box.configure('[archive]\nexclude = ["seq", "**/*.pem"]');
  box.write("project/key.pem", LONG);
  box.write(".pi/agent/settings.json", JSON.stringify({ defaultTools: ["+codemode"] }));
  const code = 'return (await tools.bash({ command: ["s", "eq 1900"].join("") })).output';
  const run = await runPi(box, [
    [long, bash("cat key.pem"), { name: "read", args: { path: "key.pem" } }],
    { id: "script", name: "codemode", args: { code } },
    bash("seq 5000"),
    (calls) => bash(`head -n 1900 ${/Full output: (.*)\]/.exec(calls.at(-1).received)[1]}`),
  ]);
  for (const { received } of run.calls.toSpliced(4, 1)) assert.ok(received.includes(LONG.trim()));
  const archive = archivedCalls(box);
  assert.deepEqual(Object.keys(archive), ["script"]);
  assert.deepEqual(archive.script.json("result/before"), { content: [], isError: false });
  assert.deepEqual(archive.script.json("result/after"), { content: [], isError: false });
});

test("a project's pack needs Pi's trust, and neither wraps nor hides a diagnostic", async (t) => {
  const box = sandbox(t);
  box.configure('[pruning]\nwrap = "always"');
  const limits = {
    max_line_bytes: 4096,
    max_output_bytes: 2048,
    min_savings_bytes: 64,
    min_savings_basis_points: 500,
  };
  const drop = ["step", "error"].map((value) => ({ kind: "prefix", value }));
  const rule = { id: "demo/steps", action: "reduce", reducer: { kind: "line_filter", drop } };
  box.write("pack/pack.json", JSON.stringify({ schema_version: 1, id: "demo", rules: ["rule.json"] }));
  box.write(
    "pack/rule.json",
    JSON.stringify({
      ...rule,
      match: { program: ["sh"], argv_prefix: ["steps"] },
      success: limits,
      failure: limits,
    }),
  );
  box.write("project/steps", "seq -f 'step %g' 300; echo 'error: disk is full'; exit 1");
  const pack = join(box.project, ".yarp/rules.yrp");
  mkdirSync(join(box.project, ".yarp"));
  assert.equal(box.yarp(["rules", "compile", join(box.home, "pack"), "--output", pack]).status, 0);

  const trusted = await runPi(box, [{ id: "trusted", ...bash("sh steps") }]);
  assertShortened(trusted.calls[0].received);
  assert.match(trusted.calls[0].received, /error: disk is full[^]*Command exited with code 1$/);
  assert.equal(archivedCalls(box).trusted.json("input/after").command, "sh steps");

  const refused = await runPi(box, [bash("sh steps")], { args: ["--no-approve"] });
  assert.doesNotMatch(refused.calls[0].received, /yarp/);
});
