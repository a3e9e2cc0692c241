import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BUILT_IN_ONLY } from "../../src/domain/rules/rule-set.ts";
import { wrapperText } from "../../src/domain/shell/wrapper.ts";
import { sandbox } from "../support/sandbox.ts";
import { plan } from "./support.ts";

const wrapped = (command) => wrapperText(command, plan(command), BUILT_IN_ONLY);
const expectUnwrapped = (...commands) => assert.deepEqual(commands.filter(wrapped), []);

test("only one plain command of a known kind is wrapped", () => {
  for (const command of [
    "cargo test",
    "pytest tests/*.py -k 'a b'",
    "npx vitest run",
    "timeout 60 go test ./...",
    "git diff",
  ]) {
    assert.ok(wrapped(` ${command}\n`).endsWith(` -- ${command}`), command);
  }
  expectUnwrapped(
    "cd a && pytest",
    "pytest; ls",
    "A=1 pytest",
    "pytest $A",
    "pytest 2>&1",
    "(pytest)",
    "pytest &",
    "# a\npytest",
    "time pytest",
    "command pytest",
    "exec pytest",
    "bash -c pytest",
    "pytest --json",
    "cat a",
    "./check.sh",
    "yarp read yr_1 1:2",
    wrapped("pytest"),
  );
});

test("field report: nothing upstream of a pipe is wrapped, so programs downstream get the original bytes", () => {
  expectUnwrapped("ls | grep -v '^keep.png$' | xargs rm", "ls | cat", "rm $(ls)");
});

test("field report: a redirected command is not wrapped, so its file and its stdin are untouched", () => {
  expectUnwrapped("git diff > changes.patch", "git diff >> a", "wc -l < three-lines", "grep a < three-lines");
});

test("field report: watchers, servers and interactive programs are never wrapped", () => {
  expectUnwrapped(
    "npm run dev",
    "npm start",
    "npm run test:watch",
    "npm run build -- -w",
    "jest --watchAll",
    "vitest",
    "tsc -w",
    "webpack serve",
    "cargo watch -x test",
    "playwright test --ui",
    "pytest --pdb",
    "ng test",
    "gradle -t test",
    "docker compose logs -f",
    "kubectl get pods -w",
    "journalctl -fu a",
    "tail -f log",
    "gh run watch",
    "git commit",
    "git rebase -i main",
    "git checkout -p",
    "git push",
    "sudo make install",
    "apt-get install jq",
    "docker exec -it a pytest",
  );
});

test("field report: the wrapper runs exactly the requested program, with no flag or pipe added", () => {
  for (const command of ["pnpm lint", "git log", "diff x y"])
    assert.equal(wrapped(command).split(" -- ")[1], command);
  expectUnwrapped("bash -c 'exit 42'");
});

test("plan and rewrite answer as YARP 0.2.1 does, and run nothing", (t) => {
  const box = sandbox(t);
  const line = (execution, kind) => `${JSON.stringify({ version: 1, execution, result: { kind } })}\n`;
  const call = ["agent", "account", "session", "call"].flatMap((name) => [
    `--archive-${name}`,
    `it's ${name}`,
  ]);
  const rewrite = box.yarp(["rewrite", ...call, "cargo test"]);
  assert.match(
    rewrite.stdout,
    /^yarp run --selected-pack 'yarp-builtins' --selected-rule 'rust\/cargo-test' --selected-digest '[0-9a-f]{64}' --archive-agent 'it'\\''s agent' .* -- cargo test$/,
  );
  assert.equal(
    box.yarp(["plan", "--json", ...call, "cargo test"]).stdout,
    line({ kind: "rewrite", command: rewrite.stdout }, "ordinary"),
  );
  assert.equal(
    box.yarp(["plan", "--json", "yarp read yr_1 1:2"]).stdout,
    line({ kind: "original" }, "recovery"),
  );
  assert.equal(
    box.yarp(["plan", "--json", "ls $(touch ran)"]).stdout,
    line({ kind: "original" }, "ordinary"),
  );
  assert.equal(existsSync(join(box.project, "ran")), false);
  const { status, stdout, stderr } = box.yarp(["rewrite", "cargo test | tail"]);
  assert.deepEqual([status, stdout, stderr], [3, "", ""]);
});

test("plan and rewrite refuse bad options, and follow the configuration", (t) => {
  const box = sandbox(t);
  for (const args of [
    ["plan", "ls"],
    ["rewrite", "--archive-call", "c", "ls"],
    ["rewrite", "--project-root", ".", "ls"],
  ]) {
    assert.equal(box.yarp(args).status, 64, args.join(" "));
  }
  for (const setting of ['wrap = "never"', "enabled = false", 'exclude = ["cargo"]']) {
    box.configure(`[pruning]\n${setting}`);
    assert.equal(box.yarp(["rewrite", "cargo test"]).status, 3, setting);
  }
});
