// What the benchmarks share: timing, medians, tables, a memory probe and generated logs.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

export const quantile = (numbers, share) =>
  numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];
export const median = (numbers) => quantile(numbers, 0.5);
export const rounded = (number) => Number(number.toPrecision(3));

export function millisecondsOf(work) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

/**
 * The median of each job's times, by name. The jobs take turns, so that a busy moment slows them alike.
 * A job is given the round's number and returns its milliseconds.
 */
export async function medianTimes(rounds, jobs, { warmUps = 0 } = {}) {
  const times = Object.keys(jobs).map(() => []);
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const [at, job] of Object.values(jobs).entries()) times[at].push(await job(round));
  }
  return Object.fromEntries(Object.keys(jobs).map((name, at) => [name, median(times[at].slice(warmUps))]));
}

/** Table rows that set each time against the first. */
export function againstFirst(times) {
  const [first] = Object.values(times);
  return Object.fromEntries(
    Object.entries(times).map(([name, ms]) => [name, { ms: rounded(ms), ratio: rounded(ms / first) }]),
  );
}

export function printTable(title, rows) {
  console.log(`\n${title}`);
  console.table(rows);
}

/** The milliseconds of one process in a sandbox. A failure, a warning or the wrong output would be unfairly quick. */
export function timeProcess(box, [program, ...args], { expect = /^/, mostStatus = 0, ...options } = {}) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: box.project, env: box.env, ...options });
  const ms = performance.now() - started;
  if (status === null || status > mostStatus || stderr.length > 0 || !expect.test(String(stdout ?? ""))) {
    throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}${stdout}`);
  }
  return ms;
}

/** A script for Node's `-r` that notes the peak memory of the process. */
export function memoryProbe(box) {
  const file = box.write("peak", "");
  // On Linux `maxRSS` starts from the parent's.
  const script = box.write(
    "peak.cjs",
    `const fs = require("fs"), status = "/proc/self/status";
    process.on("exit", () => fs.writeFileSync(${JSON.stringify(file)}, fs.existsSync(status)
      ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync(status, "utf8"))[1] : String(process.resourceUsage().maxRSS)));`,
  );
  return { script, peakMB: () => Math.round((Number(readFileSync(file, "utf8")) * 1024) / 1e6) };
}

let seed = 1;
export const randomBelow = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;

const LEVELS = ["INFO", "INFO", "DEBUG", "INFO", "WARN"];
let logTimeMs = Date.UTC(2026, 2, 1);

function logLine() {
  const [time, worker] = [
    new Date((logTimeMs += randomBelow(80))).toISOString(),
    `worker-${randomBelow(16)}`,
  ];
  if (randomBelow(5000) === 0) return `${time} ERROR ${worker} timeout at src/pool.ts:${randomBelow(400)}\n`;
  const request = `request id=${randomBelow(2 ** 30).toString(16)} path=/api/items/${randomBelow(9999)}`;
  return `${time} ${LEVELS[randomBelow(5)]} ${worker} ${request} took ${randomBelow(900)}ms\n`;
}

/** A service's log, at 90 bytes a line. It is new at each call, so the archive cannot save work by sharing it. */
export const logLines = (count) => Array.from({ length: count }, logLine).join("");

export function largeLog(bytes) {
  const pieces = [];
  for (let size = 0; size < bytes; size += pieces.at(-1).length) pieces.push(Buffer.from(logLines(1000)));
  return Buffer.concat(pieces);
}

export function hasZstd() {
  const isMissing = spawnSync("zstd", ["--version"]).error !== undefined;
  if (isMissing) console.log("zstd is not installed, so there is nothing to compare a large log with");
  return !isMissing;
}
