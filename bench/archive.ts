// Reading the archive: search in 100 MB, and 500,000 calls (or as many as the first argument says).
import { zstdCompressSync } from "node:zlib";
import { archiveBuilder, shortened, START_MS } from "../test/history/archive-builder.ts";
import { sandbox, YARP } from "../test/support/sandbox.ts";
import {
  hasZstd,
  largeLog,
  logLines,
  medianTimes,
  memoryProbe,
  randomBelow,
  timeProcess,
} from "./support.ts";

const MANY_CALLS = Number(process.argv[2] ?? 500_000);
const REPORTED_CALLS = 30_000;
const LOG_BYTES = 100e6;
const COMMANDS = [
  "cargo test -p",
  "git diff --stat --",
  "cd app && rg -n TODO",
  "npm run build 2>&1 | tail -n 50 #",
  "ls -la",
];

/** The latest calls are sized like an agent's: 3 kB on average, one in seven shortened. */
function fill(box, calls) {
  const archive = archiveBuilder(box.archive);
  let ref;
  for (let left = calls; left > 0; left--) {
    const isLong = left <= REPORTED_CALLS && left % 7 === 1;
    const output =
      left > REPORTED_CALLS
        ? `result ${left}\n`
        : logLines(isLong ? 60 + randomBelow(200) : 1 + randomBelow(25));
    ref = archive.add({
      atMs: START_MS - left * 20_000,
      session: `session-${Math.floor(left / 200)}`,
      ...(left % 3 === 0
        ? { tool: "read", input: { path: `src/${left}.ts` } }
        : { command: `${COMMANDS[left % 5]} part${left}` }),
      ...(isLong ? shortened(output, output.slice(0, 3000)) : { output }),
    });
  }
  return { archive, ref };
}

const run = (box, argv) => timeProcess(box, argv, { stdio: ["ignore", "ignore", "pipe"], mostStatus: 1 });
const medians = async (runs, ...jobs) =>
  Object.values(
    await medianTimes(
      runs,
      jobs.map(
        ([box, argv]) =>
          () =>
            run(box, argv),
      ),
    ),
  );
const yarp = (...args) => [process.execPath, YARP, ...args];

function timeAndPeak(box, args) {
  const probe = memoryProbe(box);
  const ms = run(box, [process.execPath, "-r", probe.script, YARP, ...args]);
  return [ms, `${probe.peakMB()} MB`];
}

function row(name, ...cells) {
  console.log(
    name.padEnd(name.startsWith("\n") ? 47 : 46) +
      cells.map((cell) => (typeof cell === "number" ? `${Math.round(cell)} ms` : cell).padStart(12)).join(""),
  );
}

const comparison = (name, [ours, base], ...more) =>
  row(name, ours, base, `${(ours / base).toFixed(2)}x`, ...more);

async function largeSource(box, ref, packedFile) {
  row("\n100 MB of log text (target 4x, 200 MB) ", "yarp", "zstd|grep", "ratio", "peak");
  for (const args of [
    ["panicked"],
    ["-i", "error|panicked"],
    ["took 89\\d+ms$"],
    ["[A-Z]{6}\\d"],
    ["INFO"],
  ]) {
    const grepArgs = args.map((arg) => arg.replace("\\d", "[0-9]"));
    // grep stops at the first match when it writes to /dev/null.
    const pipeline = ["sh", "-c", 'zstd -dc "$0" | grep -E "$@" | cat', packedFile, ...grepArgs];
    const times = await medians(5, [box, yarp("search", ref, ...args)], [{ env: process.env }, pipeline]);
    comparison(`search ${args.join(" ")}`, times, timeAndPeak(box, ["search", ref, ...args])[1]);
  }
}

const [small, large] = [sandbox(), sandbox()];
try {
  const few = fill(small, 50);
  const log = Buffer.concat([largeLog(LOG_BYTES), Buffer.from("thread 'main' panicked at src/main.rs:7\n")]);
  const logRef = few.archive.add({ atMs: 0, sources: { "source_output/before": log } });
  few.archive.close();
  if (hasZstd()) await largeSource(small, logRef, small.write("log.zst", zstdCompressSync(log)));

  const lookups = (ref) => [
    ["search", ref, "WARN.*took \\d+"],
    ["read", ref, "10:20"],
    ["show", ref],
  ];

  const many = fill(large, MANY_CALLS);
  many.archive.close();
  row(`\n${MANY_CALLS} calls against 50 (target 1x)`, "large", "small", "ratio");
  const listings = ["", "--tool read", "--session session-0", "--since 2026-03-01", "--failed"].map(
    (flags) => ["history", ...flags.split(" ").filter(Boolean)],
  );
  const onSmall = [...lookups(few.ref), ...listings];
  for (const [at, args] of [...lookups(many.ref), ...listings].entries()) {
    comparison(
      args[0] === "history" ? args.join(" ") : args[0],
      await medians(7, [large, yarp(...args)], [small, yarp(...onSmall[at])]),
    );
  }
  row("\nWalks (report: target 2 s)", "time", "peak");
  for (const args of [["report"], ["archive", "export"], ["history", "--grep", "panicked"]])
    row(args.join(" "), ...timeAndPeak(large, args));
} finally {
  await Promise.all([small.dispose(), large.dispose()]);
}
