// usage: node bench/broker.ts [--workload begin|calls] [--clients 1,16,32] [--requests 6400] [--runs 3]
//        node bench/broker.ts --memory [--requests 200000]
// Direct writers, a serial broker and the batching broker, through bridges and through the client library.
// Ratios are to the first row. Syncs are counted by strace, if it is installed, in a shorter run of their own.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { writerIn } from "../test/broker/support.ts";
import { sandbox } from "../test/support/sandbox.ts";
import { buildPrograms, startBroker, trial } from "./broker/trial.ts";
import { operationsOf } from "./broker/workload.ts";

const text = (fallback) => ({ type: "string", default: fallback });
const { values } = parseArgs({
  options: {
    workload: text("begin"),
    clients: text("1,16,32"),
    requests: { type: "string" },
    runs: text("3"),
    memory: { type: "boolean" },
  },
});
const MOST_PER_CLIENT = 1500;
const SETTINGS = [
  { writer: "direct", via: "frames" },
  { writer: "direct", via: "library" },
  ...["bridge", "library"].flatMap((via) => ["serial", "batching"].map((writer) => ({ writer, via }))),
];

const hasStrace = spawnSync("strace", ["--seccomp-bpf", "-f", "-e", "fsync", "true"]).status === 0;

const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];
const round = (number) => Number(number.toPrecision(3));
const rate = ({ waits, seconds }) => waits.length / seconds;
const p99 = ({ waits }) => quantile(waits, 0.99);

function describe(runs, directRuns, traced) {
  const median = (of, from = runs) => quantile(from.map(of), 0.5);
  const total = (field) => runs.reduce((sum, run) => sum + run[field], 0);
  return {
    "per s": `${round(median(rate))} (${round(Math.min(...runs.map(rate)))}-${round(Math.max(...runs.map(rate)))})`,
    "x direct": round(median(rate) / median(rate, directRuns)),
    "p99 x direct": round(median(p99) / median(p99, directRuns)),
    seconds: round(median(({ seconds }) => seconds)),
    "gate p95 ms": round(median(({ gateWaits }) => quantile(gateWaits, 0.95))),
    "queued ms": round(median(({ counters }) => counters.queuedMs / counters.applied)),
    "commits/request": round(median(({ counters }) => counters.commits / counters.applied)),
    "syncs/request": traced ? round(traced.syncs / traced.waits.length) : "no strace",
    "broker CPU µs": round(median(({ counters }) => counters.cpuMicroseconds / counters.applied)),
    batch: round(median(({ counters }) => counters.applied / counters.commits)),
    "errors/doubled/missing": ["errors", "duplicates", "missing"].map(total).join("/"),
  };
}

async function compare(clients, program) {
  const each = Math.min(MOST_PER_CLIENT, Math.ceil(Number(values.requests ?? 6400) / clients));
  const runs = SETTINGS.map(() => []);
  for (let run = 0; run < Number(values.runs); run++) {
    for (const [at, setting] of SETTINGS.entries()) {
      runs[at].push(await trial({ ...setting, workload: values.workload, clients, each }, program));
    }
  }
  const traced = [];
  for (const setting of hasStrace ? SETTINGS : []) {
    const shorter = { workload: values.workload, clients, each: Math.ceil(each / 4), countsSyncs: true };
    traced.push(await trial({ ...setting, ...shorter }, program));
  }
  const { waits, bytes } = runs[1][0];
  console.log(
    `${clients} client(s), ${waits.length} requests (${values.workload}), ${round(bytes / 2 ** 20)} MiB`,
  );
  const rows = SETTINGS.map(({ writer, via }, at) => [
    `${writer}, ${via}`,
    describe(runs[at], runs[0], traced[at]),
  ]);
  console.table(Object.fromEntries(rows));
}

async function watchMemory(program) {
  const [box, clients, steps] = [sandbox(), 16, 10];
  const each = Math.ceil(Number(values.requests ?? 200_000) / clients / steps);
  const broker = await startBroker("batching", box, program);
  const writers = Array.from({ length: clients }, () => writerIn(box));
  const rows = [];
  for (let step = 0, requests = 0; step < steps; step++) {
    const work = writers.map(async (writer, id) => {
      for (const operation of operationsOf(values.workload, step * clients + id, each)) {
        if (!(await writer.send(operation, 30_000)).ok) throw new Error("a request was refused");
      }
    });
    await Promise.all(work);
    const { applied, rssBytes } = await broker.takeCounters();
    rows.push({ requests: (requests += applied), "broker MB": round(rssBytes / 1e6) });
  }
  console.table(rows);
  await box.dispose();
}

const programs = sandbox();
const program = await buildPrograms(programs.project);
if (values.memory) await watchMemory(program);
else for (const clients of values.clients.split(",")) await compare(Number(clients), program);
await programs.dispose();
