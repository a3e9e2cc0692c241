// The time of a tool call, and of starting, in the real Pi with and without YARP.
// usage: node bench/pi.ts [ROUNDS] [CALLS]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, EXTENSION, runPi } from "../test/support/pi.ts";
import { sandbox } from "../test/support/sandbox.ts";
import { refIn } from "../test/support/scripted-model.ts";
import { logLines, median } from "./support.ts";

const [rounds = 5, callsPerRun = 30] = process.argv.slice(2).map(Number);
const WARM_UP_CALLS = 5;

const CASES = [
  { name: "bash, small", call: bash("echo hello"), isShortened: false },
  { name: "bash, capped (16 KB)", call: bash("cat medium.log"), isShortened: true },
  { name: "bash, capped (1 MB)", call: bash("cat large.log"), isShortened: true },
  { name: "read, small", call: { name: "read", args: { path: "small.log" } }, isShortened: false },
];

const box = sandbox();

/** Each call gets new text, so that the archive cannot save its work by deduplication. */
function freshFile({ args }) {
  const name = /\w+\.log/.exec(args.command ?? args.path)?.[0];
  const lines = { "small.log": 9, "medium.log": 180, "large.log": 11_000 }[name];
  if (name) writeFileSync(join(box.project, name), logLines(lines));
}

async function measure({ name, call, isShortened }, extensions) {
  const turn = () => (freshFile(call), call);
  const run = await runPi(box, Array(WARM_UP_CALLS + callsPerRun).fill(turn), { extensions });
  const expectsRef = isShortened && extensions.length > 0;
  if (
    run.exit !== 0 ||
    run.stderr ||
    run.calls.some(({ received }) => Boolean(refIn(received)) !== expectsRef)
  ) {
    throw new Error(`${name}: the run went wrong: ${run.stderr}`);
  }
  return { calls: run.calls.slice(WARM_UP_CALLS).map(({ ms }) => ms), start: run.startupMs };
}

function row(name, bare, yarp) {
  const [without, withYarp] = [median(bare), median(yarp)];
  const cells = [
    `${without.toFixed(1)} ms`,
    `${withYarp.toFixed(1)} ms`,
    `${(withYarp / without).toFixed(2)}x`,
  ];
  console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(12)).join(""));
}

try {
  await runPi(box, [bash("true")]);
  console.log(
    "Pi, medians".padEnd(24) + ["bare", "with YARP", "ratio"].map((cell) => cell.padStart(12)).join(""),
  );
  const starts = [[], []];
  for (const each of CASES) {
    const times = [[], []];
    for (let round = 0; round < rounds; round++) {
      for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) {
        const { calls, start } = await measure(each, side === 0 ? [] : [EXTENSION]);
        times[side].push(...calls);
        starts[side].push(start);
      }
    }
    row(each.name, ...times);
  }
  row("start", ...starts);
} finally {
  await box.dispose();
}
