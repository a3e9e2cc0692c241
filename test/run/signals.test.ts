import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { constants, existsSync, readFileSync, statSync } from "node:fs";
import { after, test } from "node:test";
import { SpoolFolder } from "../../src/adapters/fs/spool-folder.ts";
import { sandbox } from "../support/sandbox.ts";
import { until } from "../broker/support.ts";
import { beginCall, callFlags, counted, refIn, spoolsIn, start } from "./support.ts";

const box = sandbox({ after });
const spooled = (bytes) => () =>
  spoolsIn(box).some((path) => statSync(path, { throwIfNoEntry: false })?.size === bytes);

for (const [signal, status] of [
  ["SIGTERM", 143],
  ["SIGHUP", 129],
]) {
  test(`field report: ${signal} ends a command that stays alive, and what it printed is delivered and archived`, async (t) => {
    const { child, ended } = start(t, box, ["sh", "-c", "seq 9000; exec sleep 600"]);
    await until(spooled(counted(9000).length));
    child.kill(signal);
    const result = await ended;
    assert.equal(result.status, status);
    assert.equal(box.yarp(["read", refIn(result.stdout), "stdout", "4500:4500"]).stdout, "4500\n");
    assert.deepEqual(spoolsIn(box), []);
  });
}

function hasWitness(pid) {
  const processes = spawnSync("ps", ["-A", "-o", "ppid=", "-o", "comm="], { encoding: "utf8" }).stdout;
  return new RegExp(`^ *${pid} +(\\S*/)?cat$`, "m").test(processes);
}

test("a signal reaches the child once, whether sent to the group as by Ctrl-C or to yarp alone", async (t) => {
  const log = box.write("signals.log", "");
  const script = `const note = (text) => fs.appendFileSync(process.argv[1], text + " ");
    process.on("SIGINT", note).on("SIGUSR2", note).on("SIGTERM", () => process.exit(7));
    setInterval(() => {}, 1000); note("ready")`;
  const { child, ended } = start(t, box, [process.execPath, "-e", script, log]);
  const noted = () => readFileSync(log, "utf8").trim().split(" ");
  const expected = ["ready"];
  // Signals are relayed in order, so a second SIGINT would show before the SIGUSR2 that follows it.
  for (const [target, signal] of [
    [-child.pid, "SIGINT"],
    [child.pid, "SIGUSR2"],
    [child.pid, "SIGINT"],
    [-child.pid, "SIGINT"],
    [child.pid, "SIGUSR2"],
  ]) {
    await until(
      () => noted().includes("ready") && noted().length >= expected.length && hasWitness(child.pid),
    );
    process.kill(target, signal);
    expected.push(signal);
  }
  await until(() => noted().length >= expected.length);
  child.kill("SIGTERM");
  assert.equal((await ended).status, 7);
  assert.deepEqual(noted(), expected);
});

test("a killed wrapper's spools wait for the host that reserved them, and a live one's are left alone", async (t) => {
  const { key } = beginCall(box, "c");
  const reservation = new SpoolFolder({ variables: box.env }).reserve(key);
  const { child, ended } = start(t, box, [...callFlags("c"), "sh", "-c", "echo partial; exec sleep 600"]);
  await until(spooled("partial\n".length));
  assert.equal(reservation.abandoned(), undefined);

  process.kill(-child.pid, "SIGKILL");
  await ended;
  box.yarp(["run", "true"]);
  const { stdout, stderr } = reservation.abandoned();
  assert.deepEqual([readFileSync(stdout.path, "utf8"), stdout.bytes, stderr.bytes], ["partial\n", 8, 0]);
  assert.equal(statSync(stdout.path).mode & 0o777, 0o600);
  reservation.release();
  assert.deepEqual(spoolsIn(box), []);
});

test("the next start sweeps a dead run's spools, and never a live one's", async (t) => {
  const [dead, live] = ["dead", "alive"].map((word) => start(t, box, ["sh", "-c", `echo ${word}; read go`]));
  await until(() => spooled(5)() && spooled(6)());
  const [liveSpool] = spoolsIn(box).filter((path) => statSync(path).size === 6);
  process.kill(-dead.child.pid, "SIGKILL");
  await dead.ended;
  box.yarp(["run", "true"]);
  assert.deepEqual([spoolsIn(box).length, existsSync(liveSpool)], [2, true]);
  live.child.stdin.end("\n");
  assert.deepEqual(await live.ended, { status: 0, stdout: "alive\n", stderr: "" });
});

test(
  "a child on our own streams keeps a blocking stderr after a signal",
  { skip: process.platform !== "linux" },
  async (t) => {
    const own = sandbox(t);
    own.configure("archive.enabled = false");
    const script = "trap 'grep flags /proc/self/fdinfo/2; exit' USR2; while :; do sleep 0.02; done";
    const { child, ended } = start(t, own, ["sh", "-c", script]);
    await until(() => hasWitness(child.pid));
    child.kill("SIGUSR2");
    const flags = Number.parseInt(/\d+/.exec((await ended).stdout)[0], 8);
    assert.equal(flags & constants.O_NONBLOCK, 0);
  },
);
