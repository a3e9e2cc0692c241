import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox } from "../support/sandbox.ts";

test("the demo shows the failure, recovers an omitted line, and leaves nothing behind", (t) => {
  const box = sandbox(t);
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, "scripts/demo.ts")], {
    env: box.env,
    encoding: "utf8",
  });
  assert.deepEqual([status, stderr], [0, ""]);
  const [shortened, recovered] = stdout.split(/^\$ yarp search /m);
  assert.match(shortened, /an order of 250 ships for 0/);
  assert.doesNotMatch(shortened, /an order of 137 /);
  assert.match(recovered, /^stdout:137:.*an order of 137 ships for 5/m);
  assert.deepEqual(readdirSync(box.env.TMPDIR), []);
});
