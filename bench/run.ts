// What `yarp run` costs: a small command against an empty Node process, and a large log against zstd and sha256sum.
// usage: node bench/run.ts [MEGABYTES...]
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { sandbox, YARP } from "../test/support/sandbox.ts";

const box = sandbox();
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100];

function job(program: string, ...args: string[]) {
  return () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(program, args, { cwd: box.project, env: box.env });
    // A warning means that the output was not archived, which would be unfairly quick.
    if (status !== 0 || stderr.length > 0) throw new Error(`${program} failed: ${String(stderr)}`);
    return performance.now() - start;
  };
}

/** Median times. The jobs take turns, so that a busy moment hits them all. */
function compare(rounds: number, jobs: Record<string, () => number>, prepare = () => {}) {
  const times = Array.from({ length: rounds }, () => (prepare(), Object.values(jobs).map((run) => run())));
  const median = (at: number) => times.map((round) => round[at]).toSorted((a, b) => a - b)[rounds >> 1];
  return Object.keys(jobs).map((name, at) => ({
    job: name,
    ms: +median(at).toFixed(1),
    ratio: +(median(at) / median(0)).toFixed(2),
  }));
}

function writeLog(megabytes: number): string {
  const file = box.write("service.log", "");
  let seed = 1;
  const below = (bound: number) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  for (let bytes = 0, line = 0; bytes < megabytes * 1e6;) {
    const block = Array.from({ length: 1000 }, () => {
      const time = new Date(1.7e12 + (line += 1) * 37).toISOString();
      if (below(5000) === 0)
        return `${time} ERROR worker-${below(8)} timeout after 30s at src/pool.ts:${below(400)}\n`;
      return `${time} INFO worker-${below(8)} GET /api/${["orders", "users", "carts"][below(3)]}/${below(100)} answered with status 200 in ${below(50)} ms\n`;
    }).join("");
    appendFileSync(file, block);
    bytes += block.length;
  }
  return file;
}

try {
  const node = (...args: string[]) => job(process.execPath, ...args);
  const ls = node(YARP, "run", "--", "ls", "/");
  ls();
  console.table(
    compare(31, {
      "empty Node": node(box.write("empty.cjs", "")),
      "Node that only runs ls": node(
        box.write("ls.cjs", 'require("child_process").spawn("ls", ["/"], { stdio: "inherit" })'),
      ),
      "yarp run -- ls": ls,
    }),
  );

  const peak = box.write("peak", "");
  const reporter = box.write(
    "peak.cjs",
    `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`,
  );
  for (const megabytes of spawnSync("zstd", ["-V"]).error ? [] : sizes) {
    const log = writeLog(megabytes);
    const jobs = {
      [`${megabytes} MB through zstd -3, and through sha256sum`]: job(
        "sh",
        "-c",
        'cat "$0" | zstd -3 >/dev/null && cat "$0" | sha256sum',
        log,
      ),
      "yarp run -- cat": node("-r", reporter, YARP, "run", "--", "cat", log),
    };
    // A payload that the archive already holds would not be stored again.
    const [baseline, run] = compare(3, jobs, () => appendFileSync(log, "one more line\n"));
    console.table([baseline, { ...run, "peak MB": Math.round(Number(readFileSync(peak, "utf8")) / 1024) }]);
  }
} finally {
  await box.dispose();
}
