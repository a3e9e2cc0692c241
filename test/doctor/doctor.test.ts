import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import {
  chmodSync,
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { brokerRoute } from "../../src/container.ts";
import { examine } from "../../src/domain/doctor/checks.ts";
import { servicesIn, writerIn } from "../broker/support.ts";
import { archiveWith, callOperations, wholeCall } from "../support/archive.ts";
import { inProcess } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

async function doctor(box) {
  const { status, stdout } = await inProcess(box, "doctor", ["--json"]);
  const { ok, findings } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  const faults = findings.filter((finding) => finding.status === "fault");
  for (const { fix } of faults) assert.ok(fix);
  return {
    ...Object.fromEntries(findings.map((finding) => [finding.check, finding])),
    faults: faults.map(({ check }) => check),
  };
}

test("on a new machine every check passes, and nothing is made or left", (t) => {
  const box = sandbox(t);
  const { status, stdout } = box.yarp(["doctor"]);
  assert.equal(status, 0, stdout);
  const checks = stdout
    .trimEnd()
    .split("\n")
    .map((line) => /^ok +(.+?) {2}/.exec(line)?.[1]);
  assert.deepEqual(checks, [
    "node",
    "config",
    "packs",
    "archive",
    "broker",
    "round trip",
    "pi",
    "claude-code",
    "opencode",
  ]);
  assert.equal(existsSync(dirname(box.archive)), false);
  assert.deepEqual(readdirSync(box.env.TMPDIR), []);
});

test("field report: a damaged page is named with the way out, and the file is untouched", async (t) => {
  const box = sandbox(t);
  await archiveWith(t, wholeCall("1"), box);
  const descriptor = openSync(box.archive, "r+");
  writeSync(descriptor, Buffer.alloc(4096, 0xa5), 0, 4096, readFileSync(box.archive).length - 4096);
  closeSync(descriptor);
  const before = readFileSync(box.archive);
  const names = readdirSync(dirname(box.archive));
  const { faults, archive } = await doctor(box);
  assert.deepEqual(readdirSync(dirname(box.archive)), names);
  assert.deepEqual(faults, ["archive"]);
  assert.match(`${archive.detail} / ${archive.fix}`, /damaged .* \/ move it/);
  assert.deepEqual(readFileSync(box.archive), before);
});

test("field report: an archive that cannot be written, as in a sandbox, is explained", async (t) => {
  const box = sandbox(t);
  box.write(".local", "a file in the way");
  const { faults, archive } = await doctor(box);
  assert.deepEqual(faults, ["archive"]);
  assert.match(`${archive.detail} / ${archive.fix}`, /ENOTDIR.*\.local.* \/ .*sandbox/);
});

test("field report: the archive's size is shown, and so is a broker of another version", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  t.after(() => writer.close());
  assert.equal((await writer.send(callOperations("1").begin(), 60_000)).ok, true);
  const { faults, archive, broker } = await doctor(box);
  assert.deepEqual(faults, []);
  assert.match(archive.detail, /: [\d.]+ [kM]B, private/);
  assert.match(broker.detail, /^version \d.*process \d+$/);

  const config = () => ({ archive: { enabled: true, path: box.archive } });
  const routeTo = servicesIn(box, { version: "99.0.0" }).get(brokerRoute);
  const machine = { sqliteVersion() {}, requireWritable() {} };
  const inspector = () => ({ exists: () => false, close() {} });
  for await (const finding of examine({ machine, inspector, config, routeTo })) {
    if (finding.check === "broker")
      return assert.match(`${finding.status} ${finding.detail} ${finding.fix}`, /^fault .*99\.0\.0.*--stop/);
  }
  assert.fail("the broker was not checked");
});

test("loose permissions, a bad pack and each host's hook come with their fixes", async (t) => {
  const box = sandbox(t);
  await archiveWith(t, wholeCall("1"), box);
  for (const host of ["pi", "claude-code"]) await inProcess(box, "install", [host]);
  chmodSync(box.archive, 0o644);
  chmodSync(dirname(box.archive), 0o755);
  box.configure(`[rules]\npacks = ["${box.write("bad.yrp", "junk")}"]\n[archive]\non_failure = "block"`);
  box.write(".config/opencode/opencode.json", "{}");
  const found = await doctor(box);
  assert.deepEqual(found.faults, ["packs", "archive", "claude-code"]);
  assert.match(found.packs.detail, /bad\.yrp/);
  execSync(found.archive.fix.replace(/^run /, ""));
  assert.equal((await doctor(box)).archive.status, "ok");
  assert.equal(found["claude-code"].fix, "run 'yarp install claude-code'");
  assert.deepEqual([found.pi.status, found.opencode.status], ["ok", "note"]);
});

test("an invalid configuration, unreadable settings and no temporary folder do not stop the other checks", async (t) => {
  const box = sandbox(t);
  await inProcess(box, "install", ["claude-code"]);
  box.configure("[output]\ncap_bytes = -1");
  box.write(".pi/agent/settings.json", "{");
  box.env.TMPDIR = join(box.home, "absent");
  const found = await doctor(box);
  assert.deepEqual(found.faults, ["config", "round trip", "pi"]);
  assert.match(found.config.detail, /cap_bytes/);
});

test("a host that was set up under another Node is fine for as long as that Node exists", async (t) => {
  const box = sandbox(t);
  box.env.TMPDIR = join(box.home, "absent");
  await inProcess(box, "install", ["opencode"]);
  let node = process.execPath;
  for (const [other, status] of [
    [box.write("other/node", ""), "ok"],
    [join(box.home, "gone/node"), "fault"],
  ]) {
    for (const name of ["opencode.json", "skills/yarp/.installed.json"]) {
      const path = join(box.home, ".config/opencode", name);
      writeFileSync(path, readFileSync(path, "utf8").replace(node, other));
    }
    node = other;
    assert.equal((await doctor(box)).opencode.status, status);
  }
});
