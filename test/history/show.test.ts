import assert from "node:assert/strict";
import { test } from "node:test";
import { leftOut } from "../../src/domain/history/left-out.ts";
import { shortened } from "./archive-builder.ts";
import { archiveOf, CONTROL_CODE, HOSTILE, lines } from "./support.ts";

const rangesOf = async (original, shown) => (await leftOut([Buffer.from(original)], shown)).ranges;

test("show gives the input, what the model saw and what was left out", async (t) => {
  const seen = `${lines(2)}[yarp: omitted]\nL5: line 5\n${lines(2, 8)}`;
  const { refs, yarp, json } = archiveOf(t, [{ command: "seq 9", ...shortened(lines(9), seen) }]);
  const [ref] = refs;
  assert.equal(
    (await yarp(`show ${ref.slice(0, 6)}`)).stdout,
    `ref        ${ref}
time       2026-03-01 12:00, took 0.3 s
agent      pi, model model-1
session    s1
directory  /srv/app
tool       bash
status     ok
size       55 B in place of 63 B (cap)

== Input ==
seq 9

== What the model saw ==
${seen}
== Left out ==
result_text (63 B): 4 of 9 lines
  3:4 6:7
These lines:      yarp show ${ref} --omitted
The whole output: yarp show ${ref} --full
`,
  );
  assert.equal(
    (await yarp(`show ${ref} --omitted`)).stdout,
    [3, 4, 6, 7].map((n) => `result_text:${n}:line ${n}\n`).join(""),
  );
  assert.deepEqual((await json(`show ${ref}`)).leftOut[0].omitted, [
    [3, 4],
    [6, 7],
  ]);
  assert.equal((await yarp(`show ${ref} --full --json`)).status, 64);
});

test("lines that repeat are placed by their neighbours, and count once each", async () => {
  assert.deepEqual(await rangesOf("a\n}\nb\n}\nc\n}\nd\n}\n", "a\n}\n[gap]\n}\nd\n}\n"), [[3, 5]]);
  assert.deepEqual(await rangesOf("y\n".repeat(20_000), "y\ny\n[gap]\ny\n"), [[3, 19_999]]);
  assert.deepEqual(await rangesOf("\x1b[1ma\x1b[0m\r\na long line", "a\na long...\n"), [[2, 2]]);
});

test("the full original is exact to a pipe, and no view lets archived codes drive a terminal", async (t) => {
  const stdout = Buffer.concat([
    Buffer.from(`${HOSTILE}\n${"é".repeat(2_500_000)}\nend`),
    Buffer.from([0xff]),
  ]);
  const sources = {
    "stdout/before": stdout,
    "stdout/after": "short",
    "stderr/before": "oops\n",
    "stderr/after": "oops\n",
  };
  const named = { agent: HOSTILE, session: HOSTILE, tool: HOSTILE, directory: HOSTILE };
  const { refs, yarp } = archiveOf(t, [
    { ...named, input: { command: HOSTILE, note: HOSTILE }, output: `${HOSTILE}!`, sources },
  ]);
  assert.ok(
    (await yarp(`show ${refs[0]} --full`)).bytes.equals(Buffer.concat([stdout, Buffer.from("oops\n")])),
  );
  const shown = {};
  for (const flag of ["", "--full", "--omitted", "--json"]) {
    shown[flag] = (
      await yarp(`show ${refs[0]} ${flag}`.trim(), { columns: 80, env: { NO_COLOR: "1" } })
    ).stdout;
    assert.equal(CONTROL_CODE.test(shown[flag]), false, flag);
  }
  assert.ok(shown["--full"].endsWith(`\n${"é".repeat(2_500_000)}\nend\ufffdoops\n`));
  assert.ok(shown["--omitted"].endsWith("é\nstdout:3:end\ufffd\nstderr:1:oops\n"));
});
