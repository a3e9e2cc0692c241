import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "rolldown";
import { SMALL_NURSERY } from "../../src/adapters/socket/activation.ts";
import { count, ingestFrame, query, ready } from "../../test/broker/support.ts";
import { ROOT, sandbox } from "../../test/support/sandbox.ts";
import { operationsOf, timeEach } from "./workload.ts";

/** Bundled like the product, so that neither side pays for loading TypeScript. */
export async function buildPrograms(folder) {
  const names = ["direct-writer", "measured-broker", "library-client"];
  for (const name of names) {
    await build({
      input: join(import.meta.dirname, `${name}.ts`),
      platform: "node",
      treeshake: { moduleSideEffects: (id) => id.includes("reflect-metadata") },
      output: { file: join(folder, `${name}.mjs`), format: "esm" },
    });
  }
  return (name) => join(folder, `${name}.mjs`);
}

const ask = async (child) => (child.send("go"), (await once(child, "message"))[0]);

async function framedClient(child, operations) {
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const [first, ...rest] = operations.map((one) => ({ operation: one.operation, frame: ingestFrame(one) }));
  const send = async ({ frame }) => (child.stdin.write(frame), JSON.parse((await lines.next()).value).ok);
  await send(first);
  return { run: () => timeEach(rest, send), close: () => (child.stdin.end(), once(child, "exit")) };
}

/** Node, under strace if there is a `syncLog`, which then gets a line for each sync. */
function node(args, { env }, stdio, syncLog) {
  const tracer = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "fsync,fdatasync", "-A", "-o", syncLog];
  const [command, ...rest] = [...(syncLog ? tracer : []), process.execPath, ...args];
  return spawn(command, rest, { env, stdio });
}

async function startClient({ writer, via, workload, each }, id, box, program, syncLog) {
  const isDirect = writer === "direct";
  if (via === "library") {
    const args = [program("library-client"), ROOT, workload, id, each, ...(isDirect ? [box.archive] : [])];
    const child = node(args, box, ["ignore", "inherit", "inherit", "ipc"], isDirect && syncLog);
    await once(child, "message");
    return { run: () => ask(child), close: () => (child.disconnect(), once(child, "exit")) };
  }
  const stdio = ["pipe", "pipe", "inherit"];
  const child = isDirect
    ? node([program("direct-writer"), box.archive], box, stdio, syncLog)
    : box.spawn(["archive", "ingest"], { stdio });
  return framedClient(child, [...operationsOf(workload, id, each)]);
}

export async function startBroker(mode, box, program, syncLog) {
  const args = [SMALL_NURSERY, program("measured-broker"), mode];
  const { child } = await ready(node(args, box, ["ignore", "pipe", "pipe", "ipc"], syncLog));
  return { takeCounters: () => ask(child) };
}

/** One timed run on a new archive. Start-up is not timed. With `countsSyncs`, the times include strace. */
export async function trial(setting, program) {
  const box = sandbox();
  const syncLog = setting.countsSyncs && join(box.project, "syncs");
  const syncsSoFar = () => (syncLog ? (readFileSync(syncLog, "utf8").match(/sync\(/g)?.length ?? 0) : 0);
  const broker =
    setting.writer === "direct" ? undefined : await startBroker(setting.writer, box, program, syncLog);
  const clients = [];
  for (let id = 0; id < setting.clients; id++)
    clients.push(await startClient(setting, id, box, program, syncLog));

  await broker?.takeCounters();
  const earlierSyncs = syncsSoFar();
  const startedAt = performance.now();
  const results = await Promise.all(clients.map((client) => client.run()));
  const seconds = (performance.now() - startedAt) / 1000;
  const syncs = syncsSoFar() - earlierSyncs;
  const counters = await broker?.takeCounters();
  await Promise.all(clients.map((client) => client.close()));

  const waits = results.flatMap((result) => result.waits);
  const outcome = {
    seconds,
    syncs,
    waits,
    gateWaits: results.flatMap((result) => result.gateWaits),
    errors: results.reduce((sum, result) => sum + result.errors, 0),
    counters: counters ?? { commits: waits.length, applied: waits.length, queuedMs: 0, cpuMicroseconds: 0 },
    ...audit(box.archive, setting, waits.length),
  };
  await box.dispose();
  return outcome;
}

/** `begin` leaves two snapshots for each request, a whole call four for its four, and each warm-up two. */
function audit(archive, { workload, clients }, requests) {
  const snapshots = count(archive, "snapshots") - 2 * clients;
  const finished = query(archive, "SELECT count(*) AS n FROM tool_calls WHERE status = 'finished'")[0].n;
  const stored = workload === "begin" ? snapshots / 2 : snapshots - requests / 4 + finished;
  const [{ bytes }] = query(archive, "SELECT sum(uncompressed_byte_length) AS bytes FROM payloads");
  return { bytes, missing: Math.max(0, requests - stored), duplicates: Math.max(0, stored - requests) };
}
