import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { after, test } from "node:test";
import { POLICY, reduce, writePack } from "../rules/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { until } from "../broker/support.ts";
import { beginCall, callFlags, counted, refIn, spoolsIn, start } from "./support.ts";

// One archive and one broker serve the tests that do not break them.
const box = sandbox({ after });
const sh = (script, options) => box.yarp(["run", "--", "sh", "-c", script], options);
const bash = (script, within = box) =>
  spawnSync("bash", ["-c", script], { cwd: within.project, env: within.env, encoding: "utf8" });
const outcome = ({ status, stdout, stderr }) => ({ status, stdout, stderr });

function query(sql) {
  const database = new DatabaseSync(box.archive, { readOnly: true });
  try {
    return { ...database.prepare(sql).get() };
  } finally {
    database.close();
  }
}

test("short output is exact, on its own streams, and archived as a finished call of agent shell", () => {
  const { status, stdout, stderr } = sh(String.raw`printf 'a\0\377\r\n\033[1m'; printf 'b\376' >&2; exit 3`, {
    encoding: "latin1",
  });
  assert.deepEqual([status, stdout, stderr], [3, "a\0\xff\r\n\x1b[1m", "b\xfe"]);
  assert.deepEqual(
    query(
      "SELECT agent, tool_name, status, is_error, working_directory FROM tool_calls c JOIN sessions s ON s.id = session_id ORDER BY c.id DESC",
    ),
    { agent: "shell", tool_name: "bash", status: "finished", is_error: 1, working_directory: box.project },
  );
  assert.deepEqual(spoolsIn(box), []);
});

test("both streams together fit the cap, do not mix, and come back by reference", () => {
  const { status, stdout, stderr } = sh("seq 1 100000; seq -f 'e%g' 1 50000 >&2");
  assert.equal(status, 0);
  assert.ok(Buffer.byteLength(stdout + stderr) <= 5120);
  assert.doesNotMatch(stdout, /^e\d+$/m);
  assert.doesNotMatch(stderr, /^\d+$/m);
  const ref = refIn(stdout + stderr);
  assert.equal(box.yarp(["read", ref, "stdout", "777:777"]).stdout, "777\n");
  assert.equal(box.yarp(["read", ref, "stderr", "777:777"]).stdout, "e777\n");
  assert.equal(box.yarp(["archive", "verify"]).status, 0);
});

test("long binary output is archived byte for byte", () => {
  const bytes = Buffer.from(Array.from({ length: 30_000 }, (_, at) => (at * at + (at >> 3)) % 256));
  const { stdout } = box.yarp(["run", "--", "cat", box.write("blob", bytes)], { encoding: "buffer" });
  assert.ok(stdout.length <= 5120);
  const read = box.yarp(["read", refIn(String(stdout)), "stdout", "--bytes", "0:30000"], {
    encoding: "buffer",
  });
  assert.ok(read.stdout.equals(bytes));
});

test("with the archive flags it joins that call, and leaves room for the host's notices", () => {
  const { archiveRef } = beginCall(box, "c1");

  const { stdout, stderr } = box.yarp(["run", ...callFlags("c1"), "--", "seq", "9000"]);
  assert.deepEqual([refIn(stdout), stderr], [archiveRef, ""]);
  assert.ok(Buffer.byteLength(stdout) <= 5120 - 256);
  assert.equal(box.yarp(["archive", "restore", ...callFlags("c1")]).stdout, counted(9000));

  const unknown = box.yarp(["run", ...callFlags("c2"), "--", "seq", "9000"]);
  assert.equal(unknown.stdout, counted(9000));
  assert.match(unknown.stderr, /^yarp: output is not archived.*no call.*\n$/);
});

test("a plan that no longer holds leaves the output as it is", () => {
  const selected = ["--selected-pack", "gone", "--selected-rule", "gone/rule", "--selected-digest", "00"];
  const { stdout, stderr } = box.yarp(["run", ...selected, "--", "seq", "9000"]);
  assert.equal(stdout, counted(9000));
  assert.match(stderr, /^yarp: .*\n$/);
});

test("field report: the child inherits standard input", () => {
  assert.equal(bash(`yarp run -- wc -l < ${box.write("three", "a\nb\nc\n")}`).stdout.trim(), "3");
});

test("field report: the exit code is the child's, with no pipefail", () => {
  assert.equal(box.yarp(["run", "--", "bash", "-c", "exit 42"]).status, 42);
});

test("field report: exactly the requested program and arguments run, once", () => {
  chmodSync(box.write("bin/pnpm", '#!/bin/sh\nprintf "[%s]" "$@" | tee -a calls; exit 1\n'), 0o700);
  const env = { PATH: `${box.home}/bin:${box.env.PATH}` };
  const result = box.yarp(["run", "pnpm", "lint", "--help", "", "a b", "$HOME", "*", "--"], { env });
  const argv = "[lint][--help][][a b][$HOME][*][--]";
  assert.deepEqual(outcome(result), { status: 1, stdout: argv, stderr: "" });
  assert.equal(readFileSync(join(box.project, "calls"), "utf8"), argv);
});

test("field report: the real diff runs, and keeps its exit code and carriage returns", () => {
  const files = [box.write("lf", "a\n"), box.write("crlf", "a\r\n")];
  const result = box.yarp(["run", "--", "diff", ...files]);
  assert.deepEqual(outcome(result), { status: 1, stdout: "1c1\n< a\n---\n> a\r\n", stderr: "" });
});

test("exit codes are a shell's for a signal and for a program that cannot start", () => {
  assert.equal(sh("kill -KILL $$").status, 137);
  for (const [program, status, cause] of [
    ["no-such-program", 127, "command not found"],
    ["", 127, "command not found"],
    [box.write("not-executable", "#!/bin/sh\n"), 126, "permission denied"],
    [join(box.home, "not-executable/below"), 126, "not a directory"],
  ]) {
    assert.deepEqual(outcome(box.yarp(["run", "--", program])), {
      status,
      stdout: "",
      stderr: `yarp: ${program}: ${cause}\n`,
    });
  }
});

test("the child can open /dev/stderr, and a descriptor that its arguments name", () => {
  const result = bash(
    `yarp run -- sh -c 'echo a; cat "$0" > /dev/stdout; echo c > /dev/stderr' /dev/fd/7 7< <(echo b) | cat`,
  );
  assert.deepEqual(outcome(result), { status: 0, stdout: "a\nb\n", stderr: "c\n" });
});

test("a closed stdout is quiet, and stderr and the exit code still arrive", async (t) => {
  const { child, ended } = start(t, box, ["sh", "-c", "read go; echo out; echo err >&2; exit 5"]);
  child.stdout.destroy();
  child.stdin.end("\n");
  assert.deepEqual(await ended, { status: 5, stdout: "", stderr: "err\n" });
});

for (const [manner, pause] of [
  ["silent", ""],
  ["chatty", "echo tick >&2;"],
]) {
  test(`a ${manner} background process neither holds up the result nor dies of it`, async (t) => {
    const background = `until [ -e ${manner}.go ]; do ${pause} sleep 0.02; done; echo late && touch ${manner}.done`;
    const { status, stdout } = await start(t, box, ["sh", "-c", `(${background}) & echo started`]).ended;
    assert.deepEqual([status, stdout], [0, "started\n"]);
    box.write(`project/${manner}.go`, "");
    await until(() => existsSync(join(box.project, `${manner}.done`)));
  });
}

test("when the disk fills midway, every byte still comes out and one line says why", () => {
  sh("true");
  const { status, stdout, stderr } = bash(
    "ulimit -f 100; yarp run -- sh -c 'echo early >&2; seq 100000; exit 4'",
  );
  assert.deepEqual([status, stdout === counted(100_000)], [4, true]);
  assert.match(stderr, /^early\nyarp: output is not archived.*cannot spool stdout.*\n$/);
  assert.deepEqual(spoolsIn(box), []);
});

test("once output passes straight through, a reader that leaves ends the child as in any pipe", () => {
  sh("true");
  assert.equal(bash("ulimit -f 100; yarp run -- yes | head -1; echo ${PIPESTATUS[0]}").stdout, "y\n141\n");
});

const FAULTS = {
  "field report: where the archive cannot be made": (own) => own.write(".local/share", "not a folder"),
  "with a corrupt archive": (own) => own.write(".local/share/yarp/tool-calls.sqlite3", "garbage".repeat(999)),
  "with an invalid configuration": (own) => own.configure("nonsense = true"),
  "with no temporary folder": (own) => (own.env.TMPDIR = join(own.home, "missing")),
  "with a link in the place of the spool folder": (own) => {
    mkdirSync(join(own.home, "elsewhere"), { mode: 0o700 });
    symlinkSync(join(own.home, "elsewhere"), join(own.env.TMPDIR, `yarp-spools-${process.getuid()}`));
  },
};

for (const [name, plant] of Object.entries(FAULTS)) {
  test(`${name}, the command runs, its output is raw, and one line says why`, (t) => {
    const own = sandbox(t);
    plant(own);
    const { status, stdout, stderr } = own.yarp(["run", "--", "sh", "-c", "seq 9000; echo err >&2; exit 2"]);
    assert.deepEqual([status, stdout], [2, counted(9000)]);
    assert.match(stderr, /^err\nyarp: output is not archived, and so not shortened: .+\n$/);
    assert.deepEqual(spoolsIn(own), []);
  });
}

test('with archive.on_failure = "block", a command that cannot be archived does not run', (t) => {
  const own = sandbox(t);
  own.configure('archive.on_failure = "block"');
  own.write(".local/share", "not a folder");
  const { status, stderr } = own.yarp(["run", "--", "touch", "ran"]);
  assert.deepEqual([status, existsSync(join(own.project, "ran"))], [74, false]);
  assert.match(stderr, /was not run/);
});

for (const setting of ["archive.enabled = false", 'archive.exclude = ["seq"]']) {
  test(`field report: with ${setting}, nothing is stored and output streams as it comes`, async (t) => {
    const own = sandbox(t);
    own.configure(setting);
    const { child, seen, ended } = start(t, own, ["sh", "-c", "seq 9000; read go"]);
    await until(() => seen.stdout === counted(9000));
    assert.deepEqual(spoolsIn(own), []);
    child.stdin.end("\n");
    assert.deepEqual(await ended, { status: 0, stdout: counted(9000), stderr: "" });
    assert.equal(existsSync(own.archive), false);
  });
}

test("an exit code that a pipe hides is no success, so a rule's small room for one does not apply", () => {
  const room = { success: POLICY, failure: { ...POLICY, max_output_bytes: 4096 } };
  const pack = writePack(box, "acme", [reduce("acme sync", { kind: "log_summary" }, room)]);
  chmodSync(box.write("tools/acme", "#!/bin/sh\nseq 3000\n"), 0o755);
  const env = { PATH: `${join(box.home, "tools")}:${box.env.PATH}` };
  const [alone, piped] = ["acme sync", "acme sync | cat"].map(
    (script) => box.yarp(["run", "--rule-pack", pack, "--", "sh", "-c", script], { env }).stdout,
  );
  assert.ok(refIn(alone) && alone.length <= 1024, alone);
  assert.ok(refIn(piped) && piped.length > 2048 && piped.length <= 4096, piped);
});
