import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import compileCommand from "../../src/commands/rules/compile.ts";
import explainCommand from "../../src/commands/rules/explain.ts";
import listCommand from "../../src/commands/rules/list.ts";
import rewriteCommand from "../../src/commands/rewrite.ts";
import { parseArguments } from "../../src/commands/support/arguments.ts";
import { execute } from "../../src/commands/support/execute.ts";
import { planRun } from "../../src/commands/support/rule-flags.ts";
import { RUN_RULE_FLAGS } from "../../src/commands/support/wrapper-flags.ts";
import { config, createContainer, environment, terminal } from "../../src/container.ts";
import { parseShell } from "../../src/domain/shell/syntax.ts";
import { sandbox } from "../support/sandbox.ts";
import { passthrough, POLICY, reduce, writePack, writeSource } from "./support.ts";

const servicesOf = (box) =>
  createContainer().replace(environment, { variables: box.env, workingDirectory: box.project });

/** Runs a command in this process, which is quicker than starting the CLI. */
async function call(box, command, ...args) {
  const result = { stdout: "", stderr: "" };
  const stream = (name) => ({ write: (text) => (result[name] += text) });
  const status = await execute(
    "rules",
    command,
    args,
    servicesOf(box).replace(terminal, { stdout: stream("stdout"), stderr: stream("stderr") }),
  );
  return { ...result, status };
}

test("a pack goes from check through compile and verify to a plan", (t) => {
  const box = sandbox(t);
  const folder = writeSource(box, "mine", [reduce("acme verify")]);
  const checked = box.yarp(["rules", "check", folder]).stdout;
  assert.match(checked, /^pack: mine\nrules: 1\nsource_sha256: [0-9a-f]{64}\n$/);
  assert.equal(box.yarp(["rules", "compile", folder, "--output", ".yarp/rules.yrp"]).stdout, "");
  const digest = hash("sha256", readFileSync(join(box.project, ".yarp/rules.yrp")));
  assert.equal(
    box.yarp(["rules", "verify", ".yarp/rules.yrp"]).stdout,
    `${checked}compiled_sha256: ${digest}\nrule_pack: ok\n`,
  );
  const planned = (...flags) =>
    JSON.parse(box.yarp(["plan", "--json", ...flags, "--rule-pack", ".yarp/rules.yrp", "acme verify"]).stdout)
      .execution;
  assert.ok(planned().command.includes(`--rule-pack-compiled-digest '${digest}'`));
  assert.deepEqual(planned("--project-root", "."), { kind: "original" });
});

test("a bad pack exits 65, or 3 when planning, and nothing is written", async (t) => {
  const box = sandbox(t);
  const [folder, output] = [writeSource(box, "mine", ["{"]), join(box.home, "out.yrp")];
  assert.equal((await call(box, compileCommand, folder, "--output", output)).status, 65);
  assert.equal(existsSync(output), false);
  assert.equal((await call(box, compileCommand, folder, "--output", `${folder}/pack.json`)).status, 64);
  assert.equal((await call(box, listCommand, "--rule-pack", output)).status, 65);
  assert.deepEqual(await call(box, rewriteCommand, "--rule-pack", output, "pytest"), {
    status: 3,
    stdout: "",
    stderr: `yarp: rule pack ${output}: no such file\n`,
  });
});

test("list shows built-in rules and those of the configured packs", async (t) => {
  const box = sandbox(t);
  box.configure(`[rules]\npacks = ["${writePack(box, "mine", [reduce("acme verify")])}"]`);
  assert.match(
    (await call(box, listCommand)).stdout,
    /^yarp-builtins\trust\/cargo-test\ttest_summary\tcargo test$/m,
  );
  assert.deepEqual(JSON.parse((await call(box, listCommand, "--json")).stdout).at(-1), {
    pack_id: "mine",
    rule_id: "acme/verify",
    match: { program: ["acme"], argv_prefix: ["verify"], argv_contains_all: [] },
    action: "reduce",
    reducer: { kind: "test_summary" },
    transform: null,
    success: POLICY,
    failure: POLICY,
  });
});

test("explain says in words what will happen and why", async (t) => {
  const box = sandbox(t);
  const pack = writePack(
    box,
    "theirs",
    [reduce("acme sync"), reduce("acme x"), reduce("acme x y")],
    "project/p.yrp",
  );
  box.configure('[archive]\nexclude = ["psql"]');
  const cases = [
    [
      ["--", "cargo", "test", "--lib"],
      /Summarised as test output.* rust\/cargo-test matches \(built in\).*tells success.*'yarp run' only where/s,
    ],
    [["pytest | tail"], /may hide a failure.*Runs as typed/s],
    [["git diff"], /a diff\. Exact up to 5120 bytes/],
    [["jest", "--json"], /--json asks for exact/],
    [["sed -n 5,9p a.ts"], /view of a\.ts from line 5/],
    [["npm run dev\x1b[2J"], /dev\\x1b\[2J.*no rule covers npm run/s],
    [["sudo psql"], /Not archived.*archive\.exclude/s],
    [["yarp read yr_1 1:2"], /Never shortened/],
    [["--rule-pack", pack, "acme x y"], /several rules match \(acme\/x, acme\/x\/y\)/],
    [
      ["--project-root", ".", "--rule-pack", pack, "acme sync"],
      /1024 bytes on success.*diagnostics stay.*cannot cause wrapping/s,
    ],
  ];
  for (const [args, words] of cases) assert.match((await call(box, explainCommand, ...args)).stdout, words);
  const { treatment, rule, wrappable } = JSON.parse(
    (await call(box, explainCommand, "--json", "pytest")).stdout,
  );
  assert.deepEqual([treatment, rule.rule_id, wrappable], ["summary", "python/pytest", true]);
});

test("a wrapper's claims hold until its pack or its command changes", async (t) => {
  const box = sandbox(t);
  const pack = writePack(box, "mine", [reduce("acme")]);
  const { stdout: wrapper } = await call(box, rewriteCommand, "--rule-pack", pack, "acme");
  const disagreement = (text) => {
    const words = parseShell(text).tree.words.map(({ value }) => value);
    const { flags, operands } = parseArguments({ flags: RUN_RULE_FLAGS, operands: [1, 9] }, words.slice(2));
    const services = servicesOf(box);
    return planRun(operands, flags, services.get(config), services).disagreement;
  };
  assert.equal(disagreement(wrapper), undefined);
  assert.match(disagreement(wrapper.replace("-- acme", "-- pytest")), /planned with rule acme of mine/);
  assert.throws(() => disagreement("yarp run --selected-rule a -- acme"), { kind: "usage" });
  assert.throws(() => disagreement("yarp run --rule-pack-digest a -- acme"), { kind: "usage" });
  writePack(box, "mine", [reduce("acme"), passthrough("other")]);
  assert.match(disagreement(wrapper), /mine\.yrp has changed/);
  box.write("mine.yrp", "");
  assert.match(disagreement(wrapper), /not a compiled rule pack/);
});
