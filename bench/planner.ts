// What planning costs: as a process against an empty Node process, and in a host's own process.
import { spawnSync } from "node:child_process";
import { isExcluded } from "../src/domain/shell/exclusion.ts";
import { reduce, writePack } from "../test/rules/support.ts";
import { plan } from "../test/shell/support.ts";
import { sandbox, YARP } from "../test/support/sandbox.ts";

const ROUNDS = 30;
const COMMAND = "cd app && FORCE_COLOR=0 timeout 60 pnpm exec vitest run src/*.test.ts 2>&1 | tail -50";

function millisecondsOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median time of each job. They take turns, so that a busy moment hits them all. */
function medians(jobs: Record<string, () => unknown>): [string, number][] {
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(jobs).map(millisecondsOf));
  return Object.keys(jobs).map((name, at) => [
    name,
    rounds.map((times) => times[at]).toSorted((a, b) => a - b)[ROUNDS / 2],
  ]);
}

const box = sandbox();
try {
  const node =
    (...args: string[]) =>
    () => {
      const { status, stderr } = spawnSync(process.execPath, args, { env: box.env });
      if (status !== 0) throw new Error(String(stderr));
    };
  const withPack = (count: number) => {
    const rules = Array.from({ length: count }, (_, at) => reduce(`acme task${at}`));
    return node(YARP, "plan", "--json", "--rule-pack", writePack(box, `pack${count}`, rules), "acme task1");
  };
  const processes = medians({
    "empty Node": node(box.write("empty.cjs", "")),
    plan: node(YARP, "plan", "--json", COMMAND),
    "plan, pack of 20 rules": withPack(20),
    "plan, pack of 1,000 rules": withPack(1000),
  });
  console.table(
    processes.map(([job, ms]) => ({ job, ms: +ms.toFixed(1), ratio: +(ms / processes[0][1]).toFixed(2) })),
  );

  const inProcess = [1, 10, 100].flatMap((count) => {
    const command = Array(count).fill(COMMAND).join("; ");
    const call = { input: { command }, workingDirectory: box.project };
    return medians({
      [`plan, ${command.length} characters`]: () => plan(command),
      [`archive.exclude, ${command.length} characters`]: () =>
        isExcluded(call, ["psql", "~/.ssh", "*.pem"], box.home),
    });
  });
  console.table(inProcess.map(([job, ms]) => ({ job, ms: +ms.toFixed(3) })));
} finally {
  await box.dispose();
}
