// usage: npm run bench [-- AREA...]
// Each area also runs alone, as `node bench/AREA.ts`, where its defaults are larger or it takes sizes.
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus, release, totalmem, type } from "node:os";
import { join } from "node:path";

/** The arguments keep a whole run to a few minutes. */
const AREAS = {
  startup: [],
  pi: ["3"],
  summary: [],
  planner: [],
  run: [],
  archive: ["100000"],
  broker: ["--clients", "1,16", "--runs", "1"],
  maintenance: ["20000"],
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(AREAS);
const unknown = chosen.find((area) => !Object.hasOwn(AREAS, area));
if (unknown !== undefined) {
  console.error(`there is no area '${unknown}'; choose from ${Object.keys(AREAS).join(", ")}`);
  process.exit(64);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}`);
console.log(`${type()} ${release()} ${process.arch}, Node ${process.versions.node}`);
for (const area of chosen) {
  console.log(`\n== ${["node", `bench/${area}.ts`, ...AREAS[area]].join(" ")}`);
  const file = join(import.meta.dirname, `${area}.ts`);
  const { status } = spawnSync(process.execPath, [file, ...AREAS[area]], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
