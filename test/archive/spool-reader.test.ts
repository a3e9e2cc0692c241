import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { spoolReader } from "../../src/adapters/fs/spool-reader.ts";
import { decodePayload } from "../../src/adapters/payload/decoder.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { apply } from "../../src/domain/archive/apply.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { RequestRejected } from "../../src/domain/archive/rejection.ts";
import { callOperations, inTransaction, realPreparer, spoolAt, write } from "../support/archive.ts";
import { sandbox } from "../support/sandbox.ts";

const reader = spoolReader();
const call = callOperations("c1");

const refuses = (chunks, message) =>
  assert.rejects(Array.fromAsync(chunks), (error) => {
    assert.ok(error instanceof RequestRejected);
    assert.match(error.message, message);
    return !error.message.includes("/");
  });

test("binary streams are stored exactly, each apart from what was shown of it", async (t) => {
  const box = sandbox(t);
  const binary = randomBytes(300_000);
  const spools = { stdout: spoolAt(box.write("out", binary)), stderr: spoolAt(box.write("err", "")) };
  const { snapshots } = await prepare(call.streams({ ...spools, shown: { stdout: "short" } }), realPreparer);
  assert.deepEqual(
    snapshots.map(({ subject, stage, mediaType, payload }) => [
      `${subject}/${stage}`,
      mediaType,
      decodePayload(payload),
    ]),
    [
      ["stdout/before", "application/octet-stream", binary],
      ["stdout/after", "text/plain; charset=utf-8", Buffer.from("short")],
      ["stderr/before", "text/plain; charset=utf-8", Buffer.alloc(0)],
      ["stderr/after", "text/plain; charset=utf-8", Buffer.alloc(0)],
    ],
  );
});

const TAMPERING = {
  "a replaced path": [
    (path) => (writeFileSync(`${path}2`, "abc", { mode: 0o600 }), renameSync(`${path}2`, path)),
    /was replaced/,
  ],
  "a symbolic link": [
    (path) => (renameSync(path, `${path}2`), symlinkSync(`${path}2`, path)),
    /symbolic link/,
  ],
  "a broad mode": [(path) => chmodSync(path, 0o640), /open to other users/],
  "a changed size": [(path) => appendFileSync(path, "d"), /changed in size/],
  "a missing file": [(path) => rmSync(path), /ENOENT/],
  "a FIFO": [(path) => (rmSync(path), execFileSync("mkfifo", ["-m", "600", path])), /not a regular file/],
};
for (const [name, [tamper, message]] of Object.entries(TAMPERING)) {
  test(`a spool is refused for ${name}`, (t) => {
    const spool = spoolAt(sandbox(t).write("spool", "abc"));
    tamper(spool.path);
    return refuses(reader.readSpool(spool), message);
  });
}

test("a spool of another user is refused", (t) =>
  refuses(
    spoolReader(process.getuid() + 1).readSpool(spoolAt(sandbox(t).write("spool", "abc"))),
    /another user/,
  ));

test("a file that grows, shrinks or is rewritten while it is read is refused, and closed", async (t) => {
  const box = sandbox(t);
  const descriptors = readdirSync("/dev/fd").length;
  for (const change of [
    (path) => appendFileSync(path, "x"),
    truncateSync,
    (path) => writeFileSync(path, "b", { flag: "r+" }),
  ]) {
    const path = box.write("spool", Buffer.alloc(1024 ** 2 + 1, "a"));
    utimesSync(path, 1, 1);
    const chunks = reader.readSpool(spoolAt(path));
    await chunks.next();
    change(path);
    await refuses(chunks, /changed while it was read/);
  }
  assert.equal(readdirSync("/dev/fd").length, descriptors);
});

test("a full-output path leads only to a regular file, and never blocks", async (t) => {
  const box = sandbox(t);
  const [fifo, toFifo, toFile] = ["fifo", "to-fifo", "to-file"].map((name) => join(box.home, name));
  execFileSync("mkfifo", [fifo]);
  symlinkSync(fifo, toFifo);
  symlinkSync(box.write("file", "all"), toFile);
  for (const path of [fifo, toFifo, box.home])
    await refuses(reader.readFullOutput(path), /not a regular file/);
  await refuses(reader.readFullOutput("file"), /not absolute/);
  await refuses(reader.readFullOutput("/a\0b"), /cannot read/);
  assert.equal((await Array.fromAsync(reader.readFullOutput(toFile))).join(""), "all");
});

test("the archive's own files are never opened, which would drop its locks", async (t) => {
  const { archive, home } = sandbox(t);
  const store = openForWriting(archive);
  symlinkSync(`${archive}-shm`, join(home, "link"));
  for (const path of [archive, join(home, "link")])
    await refuses(reader.readFullOutput(path), /archive's own/);
  store.close();
});

test("field report: a runaway output file is not stored, and its call still is", async (t) => {
  const box = sandbox(t);
  const store = openForWriting(box.archive);
  const fullOutputPath = box.write("runaway", "");
  truncateSync(fullOutputPath, 2 ** 30 + 1);
  const [, ...receipts] = await write(store, [
    call.begin(),
    call.resultBefore({ fullOutputPath }),
    call.finish(),
  ]);
  assert.deepEqual(receipts, [{ fullOutputSkipped: true }, {}]);
  store.close();
});

test("a source that changes after preparation cannot change what commits", async (t) => {
  const box = sandbox(t);
  const store = openForWriting(box.archive);
  const operation = call.resultBefore({ fullOutputPath: box.write("full", "first") });
  await write(store, [call.begin()]);
  const prepared = await prepare(operation, realPreparer);
  box.write("full", "other");
  inTransaction(store, () => apply(prepared, store));
  await assert.rejects(write(store, [operation]), /conflict/);
  box.write("full", "first");
  assert.deepEqual(await write(store, [operation]), [{}]);
  store.close();
});
