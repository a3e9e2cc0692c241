// Eight real Pi processes on one archive, through killed brokers, a full disk and an upgrade of YARP.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { archiveReader, createContainer, environment } from "../../src/container.ts";
import { signalBroker } from "../support/brokers.ts";
import { bash, runPi } from "../support/pi.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { refIn } from "../support/scripted-model.ts";

const LANES = 8;
const BROKER_KILLS = 10;
const PATIENCE_MS = 180_000;
/** Within the cap, over it, and over Pi's own cut. */
const LINE_COUNTS = [3, 600, 5000];

function install(folder, version) {
  const next = `${folder}.next`;
  const current = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version;
  for (const part of ["dist", "package.json"])
    cpSync(join(ROOT, part), join(next, part), { recursive: true });
  for (const file of readdirSync(next, { recursive: true }).filter((name) => /\.(c?js|json)$/.test(name))) {
    const text = readFileSync(join(next, file), "utf8");
    writeFileSync(join(next, file), text.replaceAll(`"${current}"`, `"${version}"`));
  }
  rmSync(folder, { recursive: true, force: true });
  renameSync(next, folder);
}

/** Puts the archive on a small disk of its own. Mounting takes root on Linux; elsewhere there is none. */
function smallDisk(folder) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=128m,mode=700", "tmpfs", folder]).status !== 0)
    return undefined;
  const filler = join(folder, "filler");
  return {
    fill: () => assert.throws(() => writeFileSync(filler, Buffer.alloc(2 ** 27)), { code: "ENOSPC" }),
    free: () => rmSync(filler),
    unmount: () => execFileSync("umount", ["--lazy", folder]),
  };
}

function numberedCall(lane, number) {
  const [label, lines, exitCode] = [`lane-${lane}-call-${number}-line-`, LINE_COUNTS[number % 3], number % 2];
  const output = Array.from({ length: lines }, (_, at) => `${label}${at + 1}\n`).join("");
  return { ...bash(`seq -f '${label}%g' ${lines}; exit ${exitCode}`), label, output, exitCode, lane };
}

/** Each lane is one Pi after another, calling tools until it is told to restart or stop. */
function startLanes(box, extension) {
  const state = { calls: [], sessions: [], generation: 0, isStopped: false };
  const lane = async (id) => {
    for (let number = 0; !state.isStopped;) {
      const { generation } = state;
      const turn = async () => {
        if (state.isStopped || generation !== state.generation) return undefined;
        await sleep(50);
        return { ...numberedCall(id, number++), generation };
      };
      const options = {
        extensions: [extension],
        agentFolder: join(box.home, `pi-${id}`),
        timeoutMs: 900_000,
      };
      const turns = Array.from({ length: 60 }, () => async (calls) => {
        const call = await turn();
        if (call && calls.length > 0) state.calls.push(calls.at(-1));
        return call;
      });
      state.sessions.push(await runPi(box, turns, options));
    }
  };
  state.ended = Promise.all(Array.from({ length: LANES }, (_, id) => lane(id)));
  return state;
}

async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; !condition(); await sleep(100)) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
  }
}

function inEveryLane(lanes, what, matches) {
  const from = lanes.calls.length;
  const reached = () =>
    new Set(
      lanes.calls
        .slice(from)
        .filter(matches)
        .map((call) => call.lane),
    );
  return until(`every lane has ${what}`, () => reached().size === LANES);
}

const isShortened = (call) => refIn(call.received) !== undefined;
const isLongAndWhole = (call) => call.output.length > 5120 && !isShortened(call);

async function assertTrue(call, reader) {
  const { received, output, label, exitCode } = call;
  assert.equal(received.includes("Command exited with code 1"), exitCode === 1, received.slice(-300));
  for (const [line] of received.matchAll(/lane-\d+-call-\d+-line-/g)) assert.equal(line, label);
  if (!isShortened(call)) {
    const asPiShowsIt = output.split("\n").slice(-1500).join("\n").trimEnd();
    return assert.ok(received.includes(asPiShowsIt), `${label} is not whole`);
  }
  assert.ok(Buffer.byteLength(received) <= 5120);
  const [{ snapshots }] = reader.callsByRef(refIn(received), 1);
  const source = snapshots["source_output/before"] ?? snapshots["result_text/before"];
  assert.equal(String(await buffer(reader.chunks(source))).trimEnd(), output.trimEnd());
}

test("no result is lost or wrong, the archive verifies, and nothing is left running", async (t) => {
  const box = sandbox();
  const installed = join(box.home, "yarp");
  const disk = smallDisk(dirname(box.archive));
  install(installed, "1.0.0");
  const lanes = startLanes(box, join(installed, "dist/pi.js"));
  t.after(async () => {
    lanes.isStopped = true;
    await Promise.allSettled([lanes.ended]);
    await box.stopBrokers();
    disk?.unmount();
    await box.dispose();
  });

  for (let kill = 0; kill < BROKER_KILLS; kill++) {
    await inEveryLane(lanes, "a shortened result", isShortened);
    assert.ok(await signalBroker(box.archive, "SIGKILL"));
  }
  await t.test("a full disk leaves results whole, and shortening resumes", { skip: !disk }, async () => {
    disk.fill();
    await inEveryLane(lanes, "a long result left whole", isLongAndWhole);
    disk.free();
    await inEveryLane(lanes, "a shortened result again", isShortened);
  });
  install(installed, "1.0.1");
  await signalBroker(box.archive, "SIGKILL");
  await inEveryLane(lanes, "gone on after the upgrade", () => true);
  lanes.generation++;
  await inEveryLane(lanes, "the new version at work", (call) => call.generation === 1 && isShortened(call));
  lanes.isStopped = true;
  await lanes.ended;

  const running = () => execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" });
  await until("the idle broker has left by itself", () => !running().includes(box.home));
  assert.match(box.yarp(["archive", "verify"]).stdout, /archive: ok/);
  assert.deepEqual(new Set(lanes.sessions.map(({ exit }) => exit)), new Set([0]));
  const calls = lanes.sessions.flatMap((session) => session.calls);
  const reader = createContainer().replace(environment, { variables: box.env }).get(archiveReader);
  for (const call of calls) await assertTrue(call, reader);
  reader.close();
  t.diagnostic(
    `${lanes.sessions.length} sessions, ${calls.length} calls, ${calls.filter(isShortened).length} shortened`,
  );
});
