import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needsShared, sandbox, SHARED } from "../support/sandbox.ts";

const compat = (name) => readFileSync(join(SHARED, "compat", name));

/** Where we do better on purpose: each case's arguments after the reference, and what it must give now. */
const IMPROVED = {
  "FAILED -n": ({ stdout }) => assert.match(stdout, /^stdout:120:test parser::case_117 \.\.\. FAILED$/m),
  "item 24\\d\\d$ -m 100 -C 0": ({ stdout }) => {
    assert.match(stdout, /matches=100 showing=100 /);
    assert.match(stdout, /source_output 2401:2500\n$/);
  },
  error: ({ stdout }) => assert.match(stdout, /^stderr:1:error: text on stderr$/m),
  "stdout 310:400": ({ stdout, stderr }) => {
    assert.equal(stdout.split("\n").length - 1, 7);
    assert.equal(stderr, "yarp: 310:400 goes past the end of stdout, which has 316 lines\n");
  },
};

test("search and read answer as YARP 0.2.1 did, but for the improvements", needsShared, (t) => {
  const box = sandbox(t);
  box.write(".local/share/yarp/tool-calls.sqlite3", compat("archive-v1.sqlite3"));
  for (const expected of JSON.parse(compat("archive-v1.expected.json")).cases) {
    const { status, stdout, stderr } = box.yarp(expected.argv, { encoding: "buffer" });
    const name = expected.argv.slice(2).join(" ");
    assert.equal(status, name in IMPROVED ? 0 : expected.exitCode, name);
    if (name in IMPROVED) {
      IMPROVED[name]({ stdout: String(stdout), stderr: String(stderr) });
      continue;
    }
    const bytes = Buffer.from(
      expected.stdoutBase64 ?? expected.stdout,
      expected.stdoutBase64 ? "base64" : "utf8",
    );
    assert.equal(stdout.toString("latin1"), bytes.toString("latin1"), name);
    assert.match(String(stderr), expected.stderr === "" ? /^$/ : /^yarp: .+\n$/, name);
  }
  assert.deepEqual(readFileSync(box.archive), compat("archive-v1.sqlite3"));
});
