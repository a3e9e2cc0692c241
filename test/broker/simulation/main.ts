// usage: node test/broker/simulation/main.ts [--first SEED] [--seeds COUNT] [--planted]
// It is a program of its own, as promises are several times slower under the test runner.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../../support/sandbox.ts";
import { plant, PLANTED_BUGS } from "./planted-bugs.ts";
import { simulate } from "./scenario.ts";

const { values } = parseArgs({
  options: {
    first: { type: "string", default: "1" },
    seeds: { type: "string", default: "2000" },
    planted: { type: "boolean" },
  },
});

async function explore(folder, isSought = (_message) => true) {
  const domain = {
    ...(await import(join(folder, "broker.ts"))),
    ...(await import(join(folder, "client.ts"))),
  };
  const totals = { seeds: 0, requests: 0, acknowledged: 0, replayed: 0, killedBrokers: 0 };
  for (let seed = Number(values.first); totals.seeds < Number(values.seeds); seed++, totals.seeds++) {
    try {
      const { requests, world } = await simulate(seed, domain);
      totals.requests += requests.length;
      totals.acknowledged += requests.filter(({ ack }) => ack.ok).length;
      totals.replayed += requests.filter(({ sends }) => sends > 1).length;
      totals.killedBrokers += world.brokers.filter(({ isDead }) => isDead).length;
    } catch (error) {
      if (isSought(error.message)) return { seed, error };
    }
  }
  return { totals };
}

if (values.planted) {
  for (const [name, bug] of Object.entries(PLANTED_BUGS)) {
    const folder = mkdtempSync(join(tmpdir(), "yarp-planted-"));
    const { seed, error } = await explore(plant(bug, folder), (message) => bug.caughtAs.test(message));
    rmSync(folder, { recursive: true });
    console.log(error ? `caught by seed ${seed}: ${name} (${error.message})` : `MISSED: ${name}`);
    if (!error) process.exitCode = 1;
  }
} else {
  const { seed, error, totals } = await explore(join(ROOT, "src/domain/broker"));
  if (error) console.error(`seed ${seed} fails; repeat it with --first ${seed} --seeds 1\n`, error);
  else console.log(JSON.stringify(totals));
  process.exitCode = error ? 1 : 0;
}
