import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs, {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect, pragma } from "../../src/adapters/sqlite/driver.ts";
import { BACKUP_SUFFIX } from "../../src/adapters/sqlite/migration.ts";
import { openForReading } from "../../src/adapters/sqlite/open-for-reading.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { LOG_LIMIT_BYTES } from "../../src/adapters/sqlite/store.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import {
  archiveWith,
  callOperations,
  installOldArchive,
  rowsOf,
  wholeCall,
  write,
} from "../support/archive.ts";
import { needsShared, ROOT, sandbox } from "../support/sandbox.ts";
import { withFreeDisk } from "./support.ts";

const modeOf = (path) => statSync(path).mode & 0o777;
const schemaOf = (path) =>
  rowsOf(path, "SELECT name, sql FROM sqlite_schema ORDER BY name").map(({ name, sql }) => [
    name,
    sql?.split(/\s+/),
  ]);

function assertRefused(path, message) {
  const before = readFileSync(path);
  assert.throws(() => openForWriting(path), { message });
  assert.ok(before.equals(readFileSync(path)));
}

/** Schema 1 from before calls had references, made from a current archive. */
async function withoutReferences(t) {
  const box = await archiveWith(t, [...wholeCall("a"), ...wholeCall("b")]);
  const database = connect(box.archive, { enableForeignKeyConstraints: false });
  database.exec(`PRAGMA journal_mode = DELETE;
    CREATE TABLE calls AS SELECT * FROM tool_calls; DROP TABLE tool_calls;
    CREATE TABLE old AS SELECT * FROM snapshots WHERE subject <> 'result_text'; DROP TABLE snapshots;
    ALTER TABLE calls DROP COLUMN archive_ref; ALTER TABLE old DROP COLUMN source_completeness;
    ALTER TABLE calls RENAME TO tool_calls; ALTER TABLE old RENAME TO snapshots;
    DELETE FROM payloads WHERE sha256 NOT IN (SELECT payload_sha256 FROM snapshots)`);
  database.close();
  return box;
}

test("a new archive is private whatever the umask, durable, and able to shrink", (t) => {
  const { archive } = sandbox(t);
  const umask = process.umask(0);
  const store = openForWriting(archive);
  process.umask(umask);
  assert.deepEqual(
    [dirname(archive), archive, `${archive}-wal`, `${archive}-shm`].map(modeOf),
    [0o700, 0o600, 0o600, 0o600],
  );
  const settings = {
    journal_mode: "wal",
    synchronous: 2,
    foreign_keys: 1,
    secure_delete: 1,
    auto_vacuum: 2,
    user_version: 1,
  };
  for (const [name, value] of Object.entries(settings))
    assert.equal(pragma(store.sql.database, name), value, name);
  store.close();
});

test("a reader cannot write, and creates nothing", async (t) => {
  const { archive } = sandbox(t);
  assert.equal(openForReading(archive), undefined);
  assert.ok(!existsSync(dirname(archive)));
  openForWriting(archive).close();
  openForReading(archive, { leavesNoTrace: true }).close();
  assert.equal(readdirSync(dirname(archive)).length, 1);
  const reader = openForReading(archive);
  assert.throws(() => reader.exec("DELETE FROM sessions"), /readonly/);
  reader.close();
});

test("a reader that may not write to the archive's folder still reads, and needs no log files", async (t) => {
  const box = sandbox(t);
  const archive = join(box.home, "odd ?#% name/archive");
  const store = openForWriting(archive);
  await write(store, wholeCall("a"));
  store.close();
  const access = t.mock.method(fs, "accessSync", () => assert.fail("read-only file system"));
  syncBuiltinESMExports();
  const reader = openForReading(archive);
  access.mock.restore();
  syncBuiltinESMExports();
  assert.equal(reader.prepare("SELECT count(*) AS n FROM tool_calls").get().n, 1);
  assert.deepEqual(readdirSync(dirname(archive)), ["archive"]);
  reader.close();
});

test("a reader refuses broad modes; the writer mends them, but not on a folder with other files", async (t) => {
  const { archive } = await archiveWith(t, []);
  for (const [path, mode] of [
    [archive, 0o644],
    [dirname(archive), 0o755],
  ]) {
    chmodSync(path, mode);
    assert.throws(() => openForReading(archive), new RegExp(`must be private; run chmod .?go=.* .?${path}`));
    openForWriting(archive).close();
    openForReading(archive).close();
  }
  writeFileSync(join(dirname(archive), "notes.txt"), "");
  chmodSync(dirname(archive), 0o755);
  assertRefused(archive, /chmod .?go=/);
  assert.equal(modeOf(dirname(archive)), 0o755);
});

test("log files that a read of a write-protected archive left do not stay write-protected", async (t) => {
  const { archive } = await archiveWith(t, []);
  chmodSync(archive, 0o400);
  openForReading(archive).close();
  chmodSync(archive, 0o600);
  const store = openForWriting(archive);
  assert.deepEqual([`${archive}-wal`, `${archive}-shm`].map(modeOf), [0o600, 0o600]);
  store.close();
});

test("a newer archive is refused and untouched, also while its log is pending", async (t) => {
  const box = await archiveWith(t, wholeCall("a"));
  const newer = connect(box.archive);
  newer.exec("PRAGMA user_version = 2");
  const copy = join(dirname(box.archive), "copy");
  for (const suffix of ["", "-wal"]) copyFileSync(box.archive + suffix, copy + suffix);
  newer.close();
  for (const path of [box.archive, copy]) {
    assertRefused(path, /schema version 2.*upgrade YARP/);
    assert.throws(() => openForReading(path), /schema version 2/);
  }
});

test("another program's database or file is refused and untouched", (t) => {
  const box = sandbox(t);
  for (const version of [0, 1]) {
    const path = box.write(`data/foreign${version}`, "");
    const foreign = connect(path);
    foreign.exec(`CREATE TABLE sessions (name); PRAGMA user_version = ${version}`);
    foreign.close();
    assertRefused(path, /not a YARP archive/);
  }
  for (const content of ["x", "notes\n", randomBytes(9000)])
    assertRefused(box.write("data/other", content), /damaged/);
  execFileSync("mkfifo", [join(box.home, "data/fifo")]);
  for (const open of [openForWriting, openForReading]) {
    assert.throws(() => open(join(box.home, "data/fifo")), /not a regular file/);
  }
});

test("field report: an archive with any one page damaged, or cut short, is refused and untouched", async (t) => {
  const { archive } = await archiveWith(t, wholeCall("a"));
  const sound = readFileSync(archive);
  for (let at = 0; at < sound.length; at += 4096) {
    writeFileSync(archive, Buffer.from(sound).fill(0xa5, at, at + 4096));
    assertRefused(archive, /is damaged .*move it/);
  }
  writeFileSync(archive, sound.subarray(0, 5 * 4096));
  assertRefused(archive, /is damaged/);
});

test("a foreign lock is a typed busy error, at once, and passes", async (t) => {
  const { archive } = sandbox(t);
  const [store, foreign] = [openForWriting(archive), connect(archive)];
  foreign.exec("BEGIN IMMEDIATE");
  assert.throws(() => store.begin(), StoreBusy);
  foreign.close();
  await write(store, wholeCall("a"));
  store.close();
});

test("a full database fails the write alone", async (t) => {
  const store = openForWriting(sandbox(t).archive);
  store.sql.database.exec("PRAGMA max_page_count = 30");
  await assert.rejects(write(store, wholeCall("a", { output: randomBytes(200_000).toString("hex") })), {
    reason: "full",
  });
  assert.match((await write(store, wholeCall("a")))[0].archiveRef, /^yr_/);
  store.close();
});

test("the store notices that its file or log was deleted or replaced", (t) => {
  for (const change of [
    rmSync,
    (path) => rmSync(`${path}-wal`),
    (path) => (writeFileSync(`${path}2`, ""), renameSync(`${path}2`, path)),
  ]) {
    const { archive } = sandbox(t);
    const store = openForWriting(archive);
    assert.ok(store.isAtPath());
    change(archive);
    assert.ok(!store.isAtPath());
    store.close();
  }
});

test("field report: the log stays bounded under load, and returns to its limit after a long read", async (t) => {
  const { archive } = sandbox(t);
  const [store, reader] = [openForWriting(archive), openForReading(archive)];
  let calls = 0;
  const load = async (count) => {
    const seen = [];
    for (let n = 0; n < count; n++) {
      await write(store, [
        callOperations(`c${calls++}`).begin({ input: randomBytes(1024 ** 2).toString("base64") }),
      ]);
      seen.push({ finished: store.checkpoint("bounded"), bytes: statSync(`${archive}-wal`).size });
    }
    return seen;
  };
  assert.ok((await load(12)).every(({ bytes }) => bytes < LOG_LIMIT_BYTES + 2 * 1024 ** 2));
  reader.exec("BEGIN; SELECT * FROM sessions");
  assert.equal((await load(8)).at(-1).finished, false);
  assert.equal(store.checkpoint("truncate"), false);
  assert.equal(reader.prepare("SELECT count(*) AS n FROM tool_calls").get().n, 12);
  reader.exec("COMMIT");
  assert.equal((await load(2)).at(-1).bytes, LOG_LIMIT_BYTES);
  reader.close();
  store.close();
});

test("0.2.1's archive opens unchanged, and has our schema word for word", needsShared, async (t) => {
  const box = sandbox(t);
  installOldArchive(box);
  const before = readFileSync(box.archive);
  openForWriting(box.archive).close();
  assert.ok(before.equals(readFileSync(box.archive)));
  assert.deepEqual(schemaOf((await archiveWith(t, [])).archive), schemaOf(box.archive));
});

test("0.2.1's archive without references is backed up, then migrated row for row", needsShared, async (t) => {
  const box = sandbox(t);
  installOldArchive(box, "archive-v1-no-refs.sqlite3");
  const contents = (path) =>
    ["sessions", "tool_calls", "snapshots", "payloads"].map((table) =>
      rowsOf(path, `SELECT * FROM ${table}`).map(
        ({ archive_ref: _ref, source_completeness: _completeness, ...row }) => row,
      ),
    );
  const [rows, schema] = [contents(box.archive), schemaOf(box.archive)];
  assert.match(box.yarp(["archive", "stats"]).stdout, /^calls: 9$/m);
  assert.match(box.yarp(["archive", "verify"]).stderr, /backs it up and migrates it/);
  for (const _opening of [1, 2]) openForWriting(box.archive).close();
  const backup = box.archive + BACKUP_SUFFIX;
  assert.deepEqual(readdirSync(dirname(backup)).filter((name) => name.includes("backup")).length, 1);
  assert.deepEqual([contents(backup), schemaOf(backup), modeOf(backup)], [rows, schema, 0o600]);
  assert.deepEqual(
    [contents(box.archive), schemaOf(box.archive)],
    [rows, schemaOf((await archiveWith(t, [])).archive)],
  );
  assert.equal(box.yarp(["archive", "verify"]).stdout, "incomplete_calls: 1\narchive: ok\n");
});

test("a migration that is killed in its backup or in its transaction is done over", async (t) => {
  const box = await withoutReferences(t);
  for (const [module, step] of [
    ["node:fs", "renameSync"],
    ["node:crypto", "randomBytes"],
  ]) {
    const script = `require("${module}").${step} = () => process.kill(process.pid, "SIGKILL");
      require("${ROOT}/src/adapters/sqlite/open-for-writing.ts").openForWriting(process.argv[1])`;
    assert.equal(spawnSync(process.execPath, ["-e", script, box.archive]).signal, "SIGKILL");
    assert.throws(() => openForReading(box.archive), /before calls had references/);
  }
  openForWriting(box.archive).close();
  assert.equal(box.yarp(["archive", "verify"]).stdout, "incomplete_calls: 0\narchive: ok\n");
  assert.equal(rowsOf(box.archive + BACKUP_SUFFIX, "SELECT * FROM tool_calls").length, 2);
  assert.ok(!existsSync(`${box.archive}${BACKUP_SUFFIX}.draft`));
});

test("nothing is migrated without room for a backup, or from a damaged archive", async (t) => {
  const { archive } = await withoutReferences(t);
  await withFreeDisk(t, 4096, () => assertRefused(archive, /needs \d+ MiB of free disk/));
  const [{ rootpage }] = rowsOf(archive, "SELECT rootpage FROM sqlite_schema WHERE name = 'payloads'");
  writeFileSync(archive, readFileSync(archive).fill(0xa5, (rootpage - 1) * 4096, rootpage * 4096));
  assertRefused(archive, /is damaged/);
  assert.ok(!existsSync(archive + BACKUP_SUFFIX));
});
