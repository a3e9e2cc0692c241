import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { archivedCalls } from "../support/archived-calls.ts";
import { EXTENSION, runPi } from "../support/pi.ts";
import { sandbox } from "../support/sandbox.ts";

export const CAP = 5120;
export const fixture = (name) => join(import.meta.dirname, "fixtures", name);
export const WITH_NEIGHBOURS = [fixture("earlier.js"), EXTENSION, fixture("later.js")];

export const numbers = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");
export const received = (calls, id) => calls.find((call) => call.id === id).received;
export const warnings = (run) => run.stderr.split("\n").filter((line) => line.startsWith("yarp:"));

export function assertShortened(text) {
  assert.match(text, /ref=yr_[0-9a-f]{32}/);
  assert.ok(Buffer.byteLength(text) <= CAP, `${Buffer.byteLength(text)} bytes`);
  assert.ok(text.isWellFormed());
}

/** One run of the real Pi for all tests of a suite. `script(box)` prepares the sandbox and gives the turns. */
export function sharedRun(script, options) {
  const shared = { seen: (id) => received(shared.run.calls, id) };
  before(async () => {
    shared.box = sandbox();
    shared.run = await runPi(shared.box, script(shared.box), options);
    assert.equal(shared.run.exit, 0, shared.run.stderr);
    shared.archive = archivedCalls(shared.box);
  });
  after(() => shared.box.dispose());
  return shared;
}

/** A stand-in for a passing or failing `cargo test`, as `bin/cargo` of the project. */
export function fakeCargo(box) {
  box.write(
    "project/bin/cargo",
    `#!/bin/sh
echo "   Compiling demo v0.1.0" >&2
echo "running 100 tests"
for n in $(seq 100); do echo "test parser::case_$n ... ok"; done
[ "$2" = hang ] && exec sleep 100
[ "$2" = killed ] && sleep 0.5 && kill -KILL 0
[ "$2" = fail ] && { echo "test parser::odd ... FAILED"; echo "test result: FAILED. 100 passed; 1 failed"; exit 101; }
echo "test result: ok. 100 passed; 0 failed"
`,
  );
  chmodSync(join(box.project, "bin/cargo"), 0o700);
}
