import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs, { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { tryLock } from "../../src/adapters/socket/lock.ts";
import { faultOf } from "../../src/adapters/fs/private-paths.ts";
import { newSocketPath } from "../../src/adapters/socket/runtime-folder.ts";
import { callOperations } from "../support/archive.ts";
import { addressOf, signalBroker } from "../support/brokers.ts";
import { ROOT, sandbox, YARP } from "../support/sandbox.ts";
import {
  assertStored,
  assertVerifies,
  bridgeIn,
  count,
  faultyBroker,
  LONG_MS,
  ready,
  until,
  writerIn,
} from "./support.ts";

const begin = (id) => callOperations(id).begin();
const modeOf = (path) => lstatSync(path).mode & 0o777;
const onLinux = { skip: process.platform !== "linux" && "reads /proc" };
const socketFolder = (box) => join(box.env.XDG_RUNTIME_DIR, "yarp");

/** A `yarp` that notes each start in a file, runs `first`, and then is the real one. */
function spyOnStarts(box, first = "") {
  const log = box.write("starts", "");
  const script = `const fs = require("node:fs"); fs.appendFileSync(${JSON.stringify(log)}, "x");
    const start = fs.statSync(${JSON.stringify(log)}).size; ${first}; require(${JSON.stringify(YARP)});`;
  return { executable: box.write("spy.cjs", script), starts: () => fs.statSync(log).size };
}

function openFilesOf(pid) {
  const target = (name) => fs.readlinkSync(`/proc/${pid}/fd/${name}`);
  const flags = (name) => /flags:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/fdinfo/${name}`, "utf8"))[1];
  return readdirSync(`/proc/${pid}/fd`).flatMap((name) => {
    try {
      return [{ path: target(name), isWritable: (parseInt(flags(name), 8) & 3) > 0 }];
    } catch {
      return [];
    }
  });
}

test("32 clients that race for a new archive are all served by one broker", async (t) => {
  const box = sandbox(t);
  const writers = Array.from({ length: 32 }, () => writerIn(box));
  await Promise.all(writers.map((writer, id) => assertStored(writer, begin(`c${id}`))));
  assert.deepEqual([count(box.archive, "tool_calls"), readdirSync(socketFolder(box)).length], [32, 1]);
  assert.match(box.yarp(["archive", "broker", "--status"]).stdout, /^clients: 32$/m);
});

test("of brokers started together one wins, and the others leave", async (t) => {
  const box = sandbox(t);
  const brokers = Array.from({ length: 5 }, () => box.spawn(["archive", "broker"]));
  const lines = await Promise.all(
    brokers.map(({ stdout }) => new Promise((resolve) => stdout.once("data", resolve))),
  );
  assert.deepEqual(lines.map(String).sort(), [
    ...Array(4).fill("broker: already running\n"),
    "broker: ready\n",
  ]);
  await until(() => brokers.filter(({ exitCode }) => exitCode === 0).length === 4);
});

test("a client starts no broker while another client is starting one", async (t) => {
  const box = sandbox(t);
  const spy = spyOnStarts(box);
  mkdirSync(dirname(box.archive), { recursive: true, mode: 0o700 });
  const lock = tryLock(`${box.archive}.start-lock`);
  const writer = writerIn(box, { executable: spy.executable });
  assert.equal((await writer.send(begin("a"), 100)).cause, "deadline");
  assert.equal(spy.starts(), 0);
  // The holder may be suspended, so it is not waited for without end.
  await assertStored(writer, begin("a"));
  assert.equal(spy.starts(), 1);
  lock.release();
});

test("when the winner dies before it binds, another is started", async (t) => {
  const box = sandbox(t);
  const spy = spyOnStarts(box, 'if (start === 1) process.kill(process.pid, "SIGKILL")');
  await assertStored(writerIn(box, { executable: spy.executable }), begin("a"));
  assert.equal(spy.starts(), 2);
});

test("a broker that cannot start tells its client why", async (t) => {
  const box = sandbox(t);
  const errorWith = async (options) => (await writerIn(box, options).send(begin("a"), LONG_MS)).error;
  assert.match(
    await errorWith({ node: "/no/such/node" }),
    /^cannot start the archive broker: .*such\/node ENOENT/,
  );
  assert.match(await errorWith({ executable: "/no/such/yarp" }), /Cannot find module '\/no\/such\/yarp'/);
});

test("a damaged archive turns every client away with the cause, and no other archive is made", async (t) => {
  const box = sandbox(t);
  box.write(".local/share/yarp/tool-calls.sqlite3", "not a database, ".repeat(100));
  const acks = await Promise.all([1, 2, 3].map(() => writerIn(box).send(begin("a"), LONG_MS)));
  for (const { cause, error } of acks)
    assert.deepEqual([cause, /is damaged/.test(error)], ["unavailable", true]);
  await until(() => addressOf(box.archive) === undefined);
  assert.equal(fs.readFileSync(box.archive, "utf8"), "not a database, ".repeat(100));
  assert.deepEqual(
    readdirSync(dirname(box.archive)).filter((name) => !name.endsWith("-lock")),
    ["tool-calls.sqlite3"],
  );
});

test("the socket, its folder, the address and the locks are private", async (t) => {
  const box = sandbox(t);
  const earlier = process.umask(0);
  await assertStored(writerIn(box), begin("a")).finally(() => process.umask(earlier));
  const { socket } = addressOf(box.archive);
  const files = readdirSync(dirname(box.archive)).map((name) => join(dirname(box.archive), name));
  assert.deepEqual([dirname(socket), modeOf(dirname(socket))], [socketFolder(box), 0o700]);
  assert.deepEqual([socket, ...files].map(modeOf), Array(7).fill(0o600));
});

test("a runtime folder that is a link, a file or open to others is refused by name", async (t) => {
  const box = sandbox(t);
  const folder = socketFolder(box);
  const cases = [
    [() => symlinkSync(box.project, folder), "is a symbolic link"],
    [() => box.write("run/yarp", ""), "is not a folder"],
    [() => (mkdirSync(folder), chmodSync(folder, 0o755)), "has mode 755, not 700"],
  ];
  for (const [prepare, fault] of cases) {
    prepare();
    const { error } = await writerIn(box).send(begin("a"), LONG_MS);
    assert.equal(error, `cannot start the archive broker: refusing to use ${folder}: it ${fault}`);
    rmSync(folder, { recursive: true });
  }
  assert.equal(existsSync(box.archive), false);
});

test("a folder of another user is refused", (t) => {
  const found = lstatSync(sandbox(t).project);
  assert.equal(faultOf(found, "folder"), undefined);
  assert.equal(faultOf(Object.assign(found, { uid: found.uid + 1 }), "folder"), "belongs to another user");
});

test("a lock file that is a link is refused, and its target is not made", (t) => {
  const box = sandbox(t);
  symlinkSync(join(box.home, "target"), join(box.home, "lock"));
  assert.throws(() => tryLock(join(box.home, "lock")), /it is a symbolic link/);
  assert.equal(existsSync(join(box.home, "target")), false);
});

test("a runtime folder that is missing, shared, relative or too long gives way to TMPDIR", (t) => {
  const box = sandbox(t);
  const [shared, long] = ["shared", "x".repeat(90)].map((name) => join(box.home, name));
  for (const folder of [shared, long]) mkdirSync(folder, { mode: 0o700 });
  chmodSync(shared, 0o755);
  const own = `yarp-${process.getuid()}`;
  for (const XDG_RUNTIME_DIR of [undefined, "", "run", "/no/such", shared, long]) {
    const socket = newSocketPath(box.archive, { variables: { ...box.env, XDG_RUNTIME_DIR } });
    assert.equal(dirname(socket), join(box.env.TMPDIR, own));
    assert.ok(socket.length <= 103);
  }
});

test("a stale socket is removed, and a stale file that is no socket is left alone", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  await assertStored(writer, begin("a"));
  const stale = addressOf(box.archive).socket;
  const file = stale.replace(/-\w+\.sock$/, "-file.sock");
  fs.writeFileSync(file, "");
  await signalBroker(box.archive, "SIGKILL");
  await assertStored(writer, begin("b"));
  assert.deepEqual([existsSync(stale), existsSync(file)], [false, true]);
});

test("an address that is garbage, or a socket that others could reach, is not trusted", async (t) => {
  const box = sandbox(t);
  box.write(".local/share/yarp/tool-calls.sqlite3.broker", "\0\0\0");
  await assertStored(writerIn(box), begin("a"));
  const first = addressOf(box.archive);
  chmodSync(first.socket, 0o666);
  await assertStored(writerIn(box), begin("b"));
  assert.notEqual(addressOf(box.archive).pid, first.pid);
});

test("one broker serves every spelling of an archive's path, whatever the runtime folder", async (t) => {
  const box = sandbox(t);
  mkdirSync(join(box.home, "real"), { mode: 0o700 });
  symlinkSync("real", join(box.home, "alias"));
  symlinkSync("real/a.sqlite3", join(box.home, "link.sqlite3"));
  const pids = new Set();
  for (const { path, ...env } of [
    { path: "link.sqlite3" },
    { path: "alias/a.sqlite3", XDG_RUNTIME_DIR: box.project },
    { path: "real/a.sqlite3", XDG_RUNTIME_DIR: "", TMPDIR: box.project },
  ]) {
    box.configure(`[archive]\npath = "~/${path}"`);
    await assertStored(writerIn(box, { env }), begin(path));
    pids.add(addressOf(join(box.home, "real/a.sqlite3")).pid);
  }
  assert.deepEqual([pids.size, count(join(box.home, "real/a.sqlite3"), "tool_calls")], [1, 3]);
  assert.deepEqual(readdirSync(box.project), []);
});

test("two archives have a broker each, and keep_days touches only the configured one", async (t) => {
  const box = sandbox(t);
  const [first, second] = ["first", "second"].map((name) => join(box.home, "data", name));
  for (const path of [first, second]) {
    box.configure(`[archive]\npath = "${path}"`);
    await assertStored(writerIn(box), begin("from 1970"));
  }
  assert.notEqual(addressOf(first).pid, addressOf(second).pid);
  await box.stopBrokers();
  box.configure(`[archive]\npath = "${second}"\nkeep_days = 1`);
  for (const path of [first, second]) await ready(box.spawn(["archive", "broker", "--archive", path]));
  await until(() => count(second, "tool_calls") === 0);
  assert.equal(count(first, "tool_calls"), 1);
});

test("a wiped runtime folder never yields two writers", async (t) => {
  const box = sandbox(t);
  const { child } = await ready(box.spawn(["archive", "broker"]));
  const attached = writerIn(box);
  await assertStored(attached, begin("a"));
  child.kill("SIGSTOP");
  t.after(() => child.kill("SIGKILL"));
  rmSync(box.env.XDG_RUNTIME_DIR, { recursive: true });
  const newcomer = writerIn(box);
  assert.equal((await newcomer.send(begin("b"), 600)).cause, "deadline");
  assert.equal(addressOf(box.archive).pid, child.pid);
  child.kill("SIGCONT");
  await Promise.all([assertStored(newcomer, begin("b")), assertStored(attached, begin("c"))]);
  await until(() => child.exitCode === 0);
  assert.equal(count(box.archive, "tool_calls"), 3);
});

test("a real broker makes way for a newer client, and an older one is told what to restart", async (t) => {
  const box = sandbox(t);
  const current = writerIn(box);
  await assertStored(current, begin("a"));
  const { pid } = addressOf(box.archive);
  assert.match(
    (await writerIn(box, { version: "0.0.1" }).send(begin("b"), LONG_MS)).error,
    /restart this agent/,
  );
  assert.equal(addressOf(box.archive).pid, pid);
  assert.equal(
    (await writerIn(box, { version: "99.0.0" }).send(begin("c"), LONG_MS)).cause,
    "version-mismatch",
  );
  assert.notEqual(addressOf(box.archive).pid, pid);
  await assertStored(current, begin("d"));
});

test(
  "the broker survives its launcher, and holds the only connection and nothing of the launcher's",
  onLinux,
  async (t) => {
    const box = sandbox(t);
    const bridge = bridgeIn(box, { detached: true, env: { NODE_OPTIONS: "--no-deprecation" } });
    assert.equal((await bridge.send(begin("a"))).ok, true);
    const { pid } = addressOf(box.archive);
    const launchers = openFilesOf(bridge.child.pid).map(({ path }) => path);
    assert.deepEqual(
      launchers.filter((path) => path.startsWith(box.archive)),
      [],
    );
    process.kill(-bridge.child.pid, "SIGKILL");
    await bridge.close();
    await assertStored(writerIn(box), begin("b"));

    assert.equal(addressOf(box.archive).pid, pid);
    const open = openFilesOf(pid);
    assert.deepEqual(
      open.filter(({ path }) => path === box.archive),
      [{ path: box.archive, isWritable: true }],
    );
    const sockets = open.flatMap(({ path }) => /^socket:\[(\d+)/.exec(path)?.[1] ?? []);
    const unixSockets = fs.readFileSync("/proc/net/unix", "utf8");
    for (const inode of sockets)
      assert.match(unixSockets, new RegExp(` ${inode}\\b`), "it opens no network socket");
    assert.ok(sockets.every((inode) => !launchers.includes(`socket:[${inode}]`)));
    assert.equal(fs.readlinkSync(`/proc/${pid}/cwd`), "/");
    assert.doesNotMatch(fs.readFileSync(`/proc/${pid}/environ`, "utf8"), /NODE_OPTIONS/);
  },
);

test("only the broker's bundle can open the archive for writing", () => {
  const bundles = readdirSync(join(ROOT, "dist")).filter(
    (name) => /\.c?js$/.test(name) && !name.endsWith("cli.cjs"),
  );
  const opensToWrite = (name) =>
    fs.readFileSync(join(ROOT, "dist", name), "utf8").includes("function openForWriting");
  assert.deepEqual(bundles.filter(opensToWrite), ["archive-broker.cjs"]);
});

test("a writer that is never closed lets its process end once it is idle", async (t) => {
  const box = sandbox(t);
  const script = `import { writerIn } from ${JSON.stringify(join(import.meta.dirname, "support.ts"))};
    const writer = writerIn(${JSON.stringify(box)});
    writer.warmUp();
    writer.send(${JSON.stringify(begin("a"))}, 600_000).then(({ ok }) => console.log(ok));`;
  const options = { env: box.env, encoding: "utf8", timeout: LONG_MS };
  const { status, stdout, stderr } = spawnSync(process.execPath, [box.write("host.mjs", script)], options);
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: "true\n", stderr: "" });
});

test("after the idle exit no process, socket, address, log or held lock is left", async (t) => {
  const box = sandbox(t);
  const { exit } = await faultyBroker(box, "short idle");
  const writer = writerIn(box);
  await assertStored(writer, begin("a"));
  await writer.close();
  assert.deepEqual(await exit, [0, null]);
  assert.deepEqual(readdirSync(socketFolder(box)), []);
  assert.deepEqual(readdirSync(dirname(box.archive)), [
    "tool-calls.sqlite3",
    "tool-calls.sqlite3.broker-lock",
  ]);
  tryLock(`${box.archive}.broker-lock`).release();
  assertVerifies(box);
});

test("--status and --stop report on a broker without starting one", async (t) => {
  const box = sandbox(t);
  const run = (flag) => {
    const { status, stdout } = box.yarp(["archive", "broker", flag]);
    return [status, stdout];
  };
  assert.deepEqual(run("--status"), [1, "broker: not running\n"]);
  assert.equal(existsSync(dirname(box.archive)), false);
  const { child, exit } = await ready(box.spawn(["archive", "broker"]));
  assert.match(
    run("--status")[1],
    new RegExp(`^broker: running\nversion: [\\d.]+\npid: ${child.pid}\nclients: 0\n$`),
  );
  assert.deepEqual(run("--stop"), [0, "broker: stopped\n"]);
  assert.deepEqual(await exit, [0, null]);
  assert.deepEqual(run("--stop"), [0, "broker: not running\n"]);
});
