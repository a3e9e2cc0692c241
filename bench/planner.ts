// What planning costs in a host's own process.
import { isExcluded } from "../src/domain/shell/exclusion.ts";
import { plan } from "../test/shell/support.ts";
import { medianTimes, millisecondsOf, printTable, rounded } from "./support.ts";

const ROUNDS = 30;
const COMMAND = "cd app && FORCE_COLOR=0 timeout 60 pnpm exec vitest run src/*.test.ts 2>&1 | tail -50";

const rows = {};
for (const count of [1, 10, 100]) {
  const command = Array(count).fill(COMMAND).join("; ");
  const call = { input: { command }, workingDirectory: "/home/user/project" };
  const times = await medianTimes(ROUNDS, {
    plan: () => millisecondsOf(() => plan(command)),
    exclude: () => millisecondsOf(() => isExcluded(call, ["psql", "~/.ssh", "*.pem"], "/home/user")),
  });
  rows[`${command.length} characters`] = {
    plan: rounded(times.plan),
    "archive.exclude": rounded(times.exclude),
  };
}
printTable("Milliseconds for one command", rows);
