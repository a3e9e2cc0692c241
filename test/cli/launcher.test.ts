import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox } from "../support/sandbox.ts";

test("--version and -V print the name and version", (t) => {
  const box = sandbox(t);
  for (const flag of ["--version", "-V"]) assert.match(box.yarp([flag]).stdout, /^yarp \d+\.\d+\.\d+\n$/);
});

test("no arguments, --help and -h show help and succeed", (t) => {
  const box = sandbox(t);
  for (const args of [[], ["--help"], ["-h"]]) {
    const { status, stdout, stderr } = box.yarp(args);
    assert.deepEqual([status, stderr], [0, ""]);
    assert.match(stdout, /USAGE/);
  }
});

test("an unknown command is a usage error that cannot drive the terminal", (t) => {
  const { status, stderr } = sandbox(t).yarp(["no\x1b[2Jpe"]);
  assert.equal(status, 64);
  assert.match(stderr, /^yarp: .*no\\x1b\[2Jpe.*yarp --help'\n$/);
});

test("no plugin is loaded from the archive's folder", (t) => {
  const box = sandbox(t);
  const plugins = [{ name: "stray", type: "link", root: `${box.home}/missing` }];
  box.write(".local/share/yarp/package.json", JSON.stringify({ oclif: { schema: 1, plugins } }));
  const { status, stderr } = box.yarp(["--help"]);
  assert.deepEqual([status, stderr], [0, ""]);
});

test("no per-call command loads a costly module of Node's before it needs one", () => {
  for (const name of ["run", "hook", "plan", "search", "read"]) {
    const bundle = readFileSync(join(ROOT, `dist/${name}.cjs`), "utf8");
    assert.doesNotMatch(bundle, /require\("node:(?:crypto|zlib|fs\/promises|sqlite)"\)/, name);
  }
});
