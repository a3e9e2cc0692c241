import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { PLANTED_BUGS } from "./simulation/planted-bugs.ts";

function simulate(...args) {
  const main = join(import.meta.dirname, "simulation/main.ts");
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

test("over 2,000 seeds of faults nothing is acknowledged early, lost, doubled, reordered or starved", () => {
  const totals = JSON.parse(simulate("--seeds", "2000"));
  assert.equal(totals.seeds, 2000);
  assert.ok(
    totals.acknowledged > totals.requests / 2 && totals.replayed > 1000 && totals.killedBrokers > 1000,
  );
});

test("the simulation catches each planted bug, and names the seed", () => {
  assert.equal(simulate("--planted").match(/^caught by seed \d+/gm).length, Object.keys(PLANTED_BUGS).length);
});
