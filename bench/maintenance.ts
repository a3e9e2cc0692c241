// Maintenance and large captures, each beside a client that goes on writing and must not wait 2 s.
// usage: node bench/maintenance.ts [CALLS]
import { once } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writerIn } from "../test/broker/support.ts";
import { archiveBuilder } from "../test/history/archive-builder.ts";
import { callOperations } from "../test/support/archive.ts";
import { sandbox } from "../test/support/sandbox.ts";
import { logLines, memoryProbe, randomBelow } from "./support.ts";

const CALLS = Number(process.argv[2] ?? 100_000);
const PRUNED_CALLS = Math.min(50_000, CALLS / 2);
const DEADLINE_MS = 2000;

const box = sandbox();
const bystander = writerIn(box);
const memory = memoryProbe(box);
let probes = 0;

async function yarp(...args) {
  const child = box.spawn(args, { stdio: "ignore", env: { NODE_OPTIONS: `-r ${memory.script}` } });
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}`);
  return { peakMB: memory.peakMB() };
}

async function send(writer, operation) {
  const acknowledgement = await writer.send(operation, 600_000);
  if (!acknowledgement.ok) throw new Error(acknowledgement.error);
}

async function measure(work) {
  const started = performance.now();
  let [extra, worstMs] = [undefined, 0];
  const working = work().then(
    (result) => (extra = { seconds: +((performance.now() - started) / 1000).toFixed(1), ...result }),
  );
  while (extra === undefined) {
    const sent = performance.now();
    await send(bystander, callOperations(`probe${probes++}`, Date.now()).begin());
    worstMs = Math.max(worstMs, performance.now() - sent);
    await Promise.race([working, sleep(20)]);
  }
  const archiveMB = Math.round(statSync(box.archive).size / 1e6);
  return { ...extra, "worst wait / 2 s": +(worstMs / DEADLINE_MS).toFixed(2), archiveMB };
}

async function capture(id, form) {
  const [writer, call] = [writerIn(box), callOperations(id, Date.now())];
  await send(writer, call.begin());
  await send(writer, form(call));
  await writer.close();
}

try {
  const archive = archiveBuilder(box.archive);
  let ref;
  for (let atMs = 0; atMs < CALLS; atMs++) {
    ref = archive.add({
      atMs: atMs * 1000,
      command: `make part${atMs}`,
      output: logLines(1 + randomBelow(36)),
    });
  }
  archive.close();
  const text = Array.from({ length: 110 }, () => logLines(10_000)).join("");
  const fullOutputPath = box.write("full.log", `${text}the end\n`);
  await send(bystander, callOperations("first").begin());
  const cutoff = new Date(PRUNED_CALLS * 1000).toISOString();
  console.log(`${CALLS} calls; captures of ${Math.round(text.length / 1e6)} MB`);
  console.table({
    stats: await measure(() => yarp("archive", "stats")),
    verify: await measure(() => yarp("archive", "verify")),
    "capture a file": await measure(() => capture("file", (call) => call.resultBefore({ fullOutputPath }))),
    "capture a text": await measure(() => capture("text", (call) => call.resultText({ text }))),
    [`prune ${PRUNED_CALLS}`]: await measure(() => yarp("archive", "prune", "--before", cutoff)),
    "forget (rewrites)": await measure(() => yarp("archive", "forget", ref)),
  });
} finally {
  await bystander.close();
  await box.dispose();
}
