import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { localPackFiles } from "../../src/adapters/packs/pack-files.ts";
import { allBuiltInRules, BUILT_IN_PACK } from "../../src/domain/rules/built-in/rules.ts";
import { BUILT_IN_TABLE } from "../../src/domain/rules/built-in/table.ts";
import { loadRules } from "../../src/domain/rules/load.ts";
import { checkedRule } from "../../src/domain/rules/packs/validation.ts";
import { wrapperText } from "../../src/domain/shell/wrapper.ts";
import { brief, plan } from "../shell/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { passthrough, POLICY, reduce, transform, writePack } from "./support.ts";

const PROJECT_PACK = "project/.yarp/rules.yrp";
const LOG = { kind: "log_summary" };
const load = (sources) => loadRules(localPackFiles, { packs: [], ...sources });

function expectPlans(rules, cases) {
  assert.deepEqual(
    Object.fromEntries(Object.keys(cases).map((command) => [command, brief(plan(command, { rules }))])),
    cases,
  );
}

test("the built-in rules are valid rules with ids of their own, under their true digest", () => {
  const rules = allBuiltInRules();
  for (const rule of rules)
    checkedRule(rule.action === "reduce" ? { ...rule, success: POLICY, failure: POLICY } : rule);
  assert.equal(new Set(rules.map(({ id }) => id)).size, rules.length);
  assert.equal(BUILT_IN_PACK.sourceDigest, hash("sha256", JSON.stringify(BUILT_IN_TABLE)));
});

test("a pack's rules match as in YARP 0.2.1", (t) => {
  const flagged = (id, ...argv_contains_all) => ({ id, match: { program: ["acme"], argv_contains_all } });
  const pack = writePack(sandbox(t), "mine", [
    reduce("acme verify"),
    reduce("git lfs pull", LOG),
    passthrough("acme", flagged("raw", "--raw", "-x")),
    reduce("acme", LOG, flagged("verbose", "--verbose")),
    transform("paint"),
  ]);
  expectPlans(load({ packs: [pack] }), {
    "acme verify a": "test",
    "timeout 5 ./tools/acme verify": "test",
    "git -C app lfs pull": "log",
    "acme a verify": "cap",
    "acme verify --raw": "test",
    "acme verify --raw=1 -axb": "cap",
    "acme --verbose": "log",
    "acme verify --verbose": "cap",
    "acme verify --json": "cap",
    "pytest | paint": "test",
    "acme verify && acme verify b": "test",
    "acme verify && cargo build": "cap(test+build)",
  });
});

test("the user's packs may override built-in rules", (t) => {
  const json = { id: "json", match: { program: ["go"], argv_contains_all: ["-json"] } };
  const pack = writePack(sandbox(t), "mine", [
    passthrough("cargo test"),
    reduce("pytest", LOG),
    reduce("go", LOG, json),
  ]);
  const rules = load({ packs: [pack] });
  expectPlans(rules, {
    "cargo test": "cap",
    "cargo build": "build",
    "uv run pytest": "log",
    "go test -json": "log",
  });
  assert.equal(plan("pytest", { rules }).treatment.rule.restricted, false);
  assert.match(
    wrapperText("pytest", plan("pytest", { rules }), rules),
    /--selected-pack 'mine' .* --rule-pack '.*mine\.yrp'/,
  );
});

test("a project's pack fills gaps or keeps output exact, and never causes wrapping", (t) => {
  const box = sandbox(t);
  const hideAll = { kind: "line_filter", keep: [{ kind: "exact", value: "ok" }] };
  const commands = ["acme", "cargo test", "cat", "git", "yarp", "mine"];
  writePack(
    box,
    "theirs",
    [...commands.map((command) => reduce(command, hideAll)), passthrough("pytest")],
    PROJECT_PACK,
  );
  const rules = load({ packs: [writePack(box, "mine", [reduce("mine")])], trustedProject: box.project });
  expectPlans(rules, {
    acme: "filter",
    pytest: "cap",
    "cargo test": "test",
    mine: "test",
    "cat a": "view a:1",
    "git diff -z": "cap",
    "yarp read yr_1 1:2": "recovery",
  });
  const { treatment, wrappable } = plan("acme", { rules });
  assert.deepEqual([treatment.rule.restricted, wrappable], [true, false]);
  assert.doesNotMatch(wrapperText("cargo test", plan("cargo test", { rules }), rules), /rules\.yrp/);
});

test("a project's pack is read from one place, with trust, and through no link", (t) => {
  const box = sandbox(t);
  const elsewhere = writePack(box, "theirs", [reduce("acme")], "project/sub/.yarp/rules.yrp");
  const [folder, file] = [join(box.project, ".yarp"), join(box.home, PROJECT_PACK)];
  const trusted = () => load({ trustedProject: box.project });
  assert.deepEqual(trusted(), { packs: [] });
  symlinkSync("sub/.yarp", folder);
  assert.match(trusted().refusal, /\.yarp is a symbolic link/);
  assert.deepEqual(load({}), { packs: [] });
  rmSync(folder);
  mkdirSync(folder);
  symlinkSync(elsewhere, file);
  assert.match(trusted().refusal, /rules\.yrp is a symbolic link/);
  rmSync(file);
  execFileSync("mkfifo", [file]);
  assert.match(trusted().refusal, /not a regular file/);
});

test("a damaged pack is refused with file and cause, and leaves only the cap", (t) => {
  const box = sandbox(t);
  const rules = load({ packs: [box.write("bad.yrp", "YARPRUL\0")] });
  assert.equal(rules.refusal, `rule pack ${box.home}/bad.yrp: it ends inside its header`);
  expectPlans(rules, { "cargo test": "cap(test)" });
  assert.equal(plan("cargo test", { rules }).wrappable, false);
});

test("a pack given twice counts once, but two packs may not share an id", (t) => {
  const box = sandbox(t);
  const [first, copy, other] = ["a", "a", "b"].map((program, at) =>
    writePack(box, "mine", [reduce(program)], `${at}.yrp`),
  );
  expectPlans(load({ packs: [first, copy, first] }), { a: "test" });
  assert.match(load({ packs: [first, other] }).refusal, /2\.yrp: its id 'mine' is already used by .*0\.yrp/);
});
