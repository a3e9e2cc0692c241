// Reading the archive: search in 100 MB, start-up, and 500,000 calls (or as many as the first argument says).
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { zstdCompressSync } from "node:zlib";
import { archiveBuilder, shortened, START_MS } from "../test/history/archive-builder.ts";
import { sandbox, YARP } from "../test/support/sandbox.ts";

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
const LEVELS = ["INFO", "INFO", "DEBUG", "INFO", "WARN"];

let seed = 1;
const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;

function logLines(count) {
  const line = () =>
    `2026-03-01T12:${10 + random(50)}:${10 + random(50)}.${random(1000)}Z ${LEVELS[random(5)]} worker-${random(16)} request id=${random(2 ** 30).toString(16)} path=/api/items/${random(9999)} took ${random(900)}ms\n`;
  return Array.from({ length: count }, line).join("");
}

/** The latest calls are sized like an agent's: 3 kB on average, one in seven shortened. */
function fill(box, calls) {
  const archive = archiveBuilder(box.archive);
  let ref;
  for (let left = calls; left > 0; left--) {
    const isLong = left <= REPORTED_CALLS && left % 7 === 1;
    const output =
      left > REPORTED_CALLS ? `result ${left}\n` : logLines(isLong ? 60 + random(200) : 1 + random(25));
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

function run(box, [program, ...args]) {
  const started = performance.now();
  const { status, stderr } = spawnSync(program, args, { env: box.env, stdio: ["ignore", "ignore", "pipe"] });
  if (status > 1) throw new Error(`${args.join(" ")}: ${String(stderr)}`);
  return performance.now() - started;
}

/** Median times, with the runs interleaved so that a busy machine slows each alike. */
function medians(runs, ...jobs) {
  const rounds = Array.from({ length: runs }, () => jobs.map(([box, argv]) => run(box, argv)));
  return jobs.map((_, at) => rounds.map((round) => round[at]).toSorted((a, b) => a - b)[runs >> 1]);
}

const yarp = (...args) => [process.execPath, YARP, ...args];

function timeAndPeak(box, args) {
  const peak = box.write("peak", "");
  // On Linux `maxRSS` starts from the parent's.
  const probe = box.write(
    "peak.cjs",
    `const fs = require("fs"), status = "/proc/self/status";
    process.on("exit", () => fs.writeFileSync(${JSON.stringify(peak)}, fs.existsSync(status)
      ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync(status, "utf8"))[1] : String(process.resourceUsage().maxRSS)));`,
  );
  const ms = run(box, [process.execPath, "-r", probe, YARP, ...args]);
  return [ms, `${Math.round((Number(readFileSync(peak, "utf8")) * 1024) / 1e6)} MB`];
}

function row(name, ...cells) {
  console.log(
    name.padEnd(name.startsWith("\n") ? 47 : 46) +
      cells.map((cell) => (typeof cell === "number" ? `${Math.round(cell)} ms` : cell).padStart(12)).join(""),
  );
}

const comparison = (name, [ours, base], ...more) =>
  row(name, ours, base, `${(ours / base).toFixed(2)}x`, ...more);

function largeSource(box, ref, packedFile) {
  if (spawnSync("zstd", ["--version"]).error)
    return console.log("zstd is not installed: no search in 100 MB");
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
    const times = medians(5, [box, yarp("search", ref, ...args)], [{ env: process.env }, pipeline]);
    comparison(`search ${args.join(" ")}`, times, timeAndPeak(box, ["search", ref, ...args])[1]);
  }
}

const [small, large] = [sandbox(), sandbox()];
try {
  const few = fill(small, 50);
  const pieces = [];
  for (let bytes = 0; bytes < LOG_BYTES; bytes += pieces.at(-1).length)
    pieces.push(Buffer.from(logLines(10_000)));
  const log = Buffer.concat([...pieces, Buffer.from("thread 'main' panicked at src/main.rs:7\n")]);
  const logRef = few.archive.add({ atMs: 0, sources: { "source_output/before": log } });
  few.archive.close();
  largeSource(small, logRef, small.write("log.zst", zstdCompressSync(log)));

  row("\nA small source (target 1.5x)", "yarp", "empty Node", "ratio");
  const empty = [process.execPath, small.write("empty.cjs", "")];
  const lookups = (ref) => [
    ["search", ref, "WARN.*took \\d+"],
    ["read", ref, "10:20"],
    ["show", ref],
  ];
  for (const args of lookups(few.ref).slice(0, 2))
    comparison(args[0], medians(21, [small, yarp(...args)], [small, empty]));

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
      medians(7, [large, yarp(...args)], [small, yarp(...onSmall[at])]),
    );
  }
  row("\nWalks (report: target 2 s)", "time", "peak");
  for (const args of [["report"], ["archive", "export"], ["history", "--grep", "panicked"]])
    row(args.join(" "), ...timeAndPeak(large, args));
} finally {
  await Promise.all([small.dispose(), large.dispose()]);
}
