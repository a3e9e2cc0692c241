import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { closeSync, existsSync, openSync, readdirSync, statSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { BACKUP_SUFFIX } from "../../src/adapters/sqlite/migration.ts";
import { openForReading } from "../../src/adapters/sqlite/open-for-reading.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import forget from "../../src/commands/archive/forget.ts";
import prune from "../../src/commands/archive/prune.ts";
import { expire, maintain } from "../../src/domain/archive/maintenance.ts";
import { DAY_MS } from "../../src/domain/archive/time.ts";
import { StoreBusy } from "../../src/ports/archive-store.ts";
import {
  archiveWith,
  callOperations,
  drive,
  installOldArchive,
  rowsOf,
  wholeCall,
  write,
} from "../support/archive.ts";
import { needsShared, sandbox } from "../support/sandbox.ts";
import { runIn, withFreeDisk } from "./support.ts";

const SECRET = "hunter2-Zq81xK";
const MIB = 1024 ** 2;
const noise = (bytes) => randomBytes(bytes).toString("base64");
const bulk = (count) =>
  Array.from({ length: count }, (_, n) => wholeCall(`old${n}`, { output: noise(200_000) })).flat();
const remaining = ({ archive }) =>
  rowsOf(archive, "SELECT source_call_id AS id FROM tool_calls ORDER BY rowid").map(({ id }) => id);
const diskBytes = ({ archive }) =>
  statSync(archive).size + (statSync(`${archive}-wal`, { throwIfNoEntry: false })?.size ?? 0);

// By another process, as opening the files in this one would drop its locks.
function filesHolding({ archive }, text) {
  const files = readdirSync(dirname(archive)).map((name) => join(dirname(archive), name));
  const { status, stdout } = spawnSync("grep", ["-alF", text, ...files], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
  });
  assert.ok(status <= 1);
  return stdout.split("\n").filter(Boolean);
}

function openStore(t, { archive }) {
  const store = openForWriting(archive);
  t.after(() => store.close());
  return store;
}

/** Gives an archive 0.2.1's settings, under which a deleted copy of `leftBehind` stays in free pages. */
function makeOld({ archive }, leftBehind = "") {
  const database = connect(archive);
  database.exec("PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA secure_delete = OFF");
  database.prepare("INSERT INTO payloads VALUES (zeroblob(32), 'none', 0, ?)").run(leftBehind.repeat(5000));
  database.exec("DELETE FROM payloads WHERE sha256 = zeroblob(32)");
  database.close();
}

test("prune goes through the broker, counts exactly, and shrinks the files", async (t) => {
  const recent = wholeCall("recent", { atMs: Date.now() - DAY_MS });
  const box = await archiveWith(t, [...bulk(15), callOperations("interrupted").begin(), ...recent]);
  assert.ok(diskBytes(box) > 5 * MIB);
  assert.equal(
    (await runIn(box, prune, ["--older-than", "2d", "--dry-run"])).stdout,
    "would_prune_calls: 15\n",
  );
  assert.equal(remaining(box).length, 17);
  assert.partialDeepStrictEqual(box.yarp(["archive", "prune", "--older-than", "2d"]), {
    status: 0,
    stdout: "pruned_calls: 15\n",
    stderr: "",
  });
  assert.ok(diskBytes(box) < MIB / 10);
  assert.deepEqual(remaining(box), ["interrupted", "recent"]);
  assert.equal(box.yarp(["archive", "verify"]).stdout, "incomplete_calls: 1\narchive: ok\n");
});

test("prune needs exactly one sound time, and creates no archive", async (t) => {
  const box = sandbox(t);
  for (const argv of [
    [],
    ["--before", "yesterday"],
    ["--older-than", "30"],
    ["--before", "2026-01-01", "--older-than", "1d"],
  ]) {
    assert.equal((await runIn(box, prune, argv)).status, 64);
  }
  assert.equal((await runIn(box, prune, ["--before", "2026-01-01"])).stdout, "pruned_calls: 0\n");
  assert.ok(!existsSync(box.archive));
});

test(
  "0.2.1's archive is told of its one VACUUM, and keeps a call that ended at the very time",
  needsShared,
  async (t) => {
    const box = sandbox(t);
    installOldArchive(box);
    const store = openStore(t, box);
    const first = await runIn(box, prune, ["--before", "2023-11-14T22:14:01.300Z"], { store });
    assert.equal(first.stdout, "pruned_calls: 3\n");
    assert.match(first.stderr, /one full VACUUM/);
    assert.deepEqual(await runIn(box, prune, ["--before", "2024-01-01"], { store }), {
      status: 0,
      stdout: "pruned_calls: 5\n",
      stderr: "",
    });
    assert.deepEqual(remaining(box), ["incomplete"]);
  },
);

test("an old archive is pruned but not rewritten without room, nor by keep_days", async (t) => {
  const box = await archiveWith(t, [...bulk(4), callOperations("interrupted").begin()]);
  makeOld(box);
  const store = openStore(t, box);
  const run = () => runIn(box, prune, ["--older-than", "1d"], { store });
  const { status, stdout, stderr } = await withFreeDisk(t, MIB, run);
  assert.deepEqual([status, stdout], [0, "pruned_calls: 4\n"]);
  assert.match(
    stderr,
    /have not shrunk: rewriting the archive needs \d+ MiB of free disk, and there is 1 MiB/,
  );
  assert.deepEqual(drive(expire(1, Date.now(), store)), { deletedCalls: 1 });
  assert.ok(diskBytes(box) > MIB);
  await run();
  assert.ok(store.isCompactable());
  assert.ok(diskBytes(box) < MIB / 10);
});

test("prune waits out a foreign lock, and gives up on one that stays", async (t) => {
  const box = await archiveWith(t, wholeCall("a"));
  const [store, foreign] = [openStore(t, box), connect(box.archive)];
  const pruning = () => maintain({ operation: "prune_before", beforeMs: 5000 }, store);
  foreign.exec("BEGIN IMMEDIATE");
  assert.throws(() => drive(pruning()), StoreBusy);
  assert.deepEqual(
    drive(pruning(), () => foreign.isOpen && foreign.close()),
    { deletedCalls: 1 },
  );
});

test("forget erases a call and all that quoted it from database and log, with a reader open", async (t) => {
  const box = await archiveWith(t, [
    ...wholeCall("secret", { command: "cat .env", output: `KEY=${SECRET}\n` }),
    ...wholeCall("other"),
  ]);
  const { secret, other } = box.refs;
  const store = openStore(t, box);
  const later = (id, command, output = `${id} ${SECRET}\n`) => wholeCall(id, { command, output, atMs: 2000 });
  const [{ archiveRef: search }] = await write(store, later("search", `yarp search ${secret} KEY`));
  await write(store, [
    ...later("piped", `cd /x && ./bin/yarp read '${secret.slice(0, 9)}' 1:1 | head`),
    ...later("bare prefix", `yarp show --full ${secret.slice(3, 11)}`),
    ...later("second hand", `yarp read ${search} 1:1`),
    ...later("grep", "yarp history --grep KEY", `${secret.slice(0, 13)}  KEY=${SECRET}\n`),
    callOperations("script", 2000).begin({ input: { code: `bash("yarp read ${secret} 1:1") // ${SECRET}` } }),
    ...later("runner", "yarp run -- cat .env", `KEY=${SECRET}\n[yarp: ref=${secret}]\n`),
    ...later("elsewhere", `yarp search ${other} KEY`, "No matches\n"),
    ...later("lookalike", `yarp run -- git show ${secret.slice(3, 10)}`, "\n"),
    ...later("mention", `echo ${secret}`, "\n"),
    callOperations("notes", 2000).begin({ input: { path: "notes", content: `yarp read ${secret} 1:1` } }),
  ]);
  const planned = await runIn(box, forget, [secret, "--dry-run"]);
  assert.equal(planned.stdout.match(/^would_forget: yr_/gm).length, 8);
  assert.deepEqual(filesHolding(box, SECRET), [box.archive, `${box.archive}-wal`]);

  const { status, stdout, stderr } = box.yarp(["archive", "forget", secret.slice(0, 12)]);
  assert.deepEqual([status, stdout, stderr], [0, planned.stdout.replaceAll("would_forget", "forgotten"), ""]);
  assert.deepEqual([filesHolding(box, SECRET), filesHolding(box, "cat .env")], [[], []]);
  assert.deepEqual(remaining(box), ["other", "elsewhere", "lookalike", "mention", "notes"]);
  assert.equal(box.yarp(["archive", "verify"]).status, 0);
  assert.partialDeepStrictEqual(await runIn(box, forget, [secret]), { status: 65, stdout: "" });
});

test("forget erases later calls that printed from the archive without naming a call", async (t) => {
  const box = await archiveWith(t, [
    ...wholeCall("earlier", { command: "yarp read $REF 1:1", atMs: 10 }),
    ...wholeCall("secret", { output: SECRET }),
    ...wholeCall("other"),
  ]);
  const { secret, other } = box.refs;
  const hidden = [
    "yarp show $(yarp history --json | jq -r '.[0].ref') --full",
    'yarp read "$REF" 1:2000',
    "yarp search -C 1000 `cat ref` KEY",
    "cat refs | xargs -n1 yarp show --full",
    "yarp archive export | jq -r .output",
    "yarp history --grep 'a|b;' | tail -1",
    "yarp archive restore --archive-call secret",
  ];
  const harmless = [
    `yarp search ${other} "$(cat pattern)"`,
    `R=${other}; yarp read $R 1:1`,
    "yarp history | head",
    "yarp history --grep absent",
    "yarp archive export > calls.jsonl",
    'grep -r "yarp search" docs',
    "yarp read --help",
  ];
  const store = openStore(t, box);
  await write(store, [
    ...hidden.flatMap((command) => wholeCall(command, { command, output: `1:${SECRET}`, atMs: 2000 })),
    ...harmless.flatMap((command) => wholeCall(command, { command, atMs: 2000 })),
    callOperations("running", 2000).begin({ input: { command: "yarp history --grep KEY; sleep 9" } }),
    callOperations("argv", 2000).begin({ input: { command: ["yarp", "show", secret] } }),
  ]);
  const { stdout } = await runIn(box, forget, [secret], { store });
  assert.equal(stdout.match(/\(may have quoted it\)/g).length, 7);
  assert.deepEqual(remaining(box), ["earlier", "other", ...harmless]);
  assert.deepEqual(filesHolding(box, SECRET), []);
});

test("forget connects an agent's yarp run with the call that it archived, though no reference was shown", async (t) => {
  const inner = (id, command) =>
    callOperations(id, 1000, { agent: "shell", account: "dev", sourceSessionId: "x" }).begin({
      input: { command },
    });
  const box = await archiveWith(t, [
    ...wholeCall("outer", { command: "yarp run -- cat .env" }),
    ...wholeCall("again", { command: "yarp run -- cat .env; true", atMs: 9000 }),
    inner("inner", "cat .env"),
    inner("beside", "cat notes"),
  ]);
  const { outer, inner: run } = box.refs;
  const planFor = async (ref) => (await runIn(box, forget, [ref, "--dry-run"])).stdout;
  assert.equal(await planFor(run), `would_forget: ${run}\nwould_forget: ${outer} (quoted it)\n`);
  assert.equal(
    await planFor(outer),
    `would_forget: ${outer}\nstill_held_by: ${run} (what its yarp run archived)\n`,
  );
});

test("forget erases copies that were left in free pages and in the slack of live ones", async (t) => {
  const box = await archiveWith(t, [...wholeCall("secret", { output: SECRET }), ...wholeCall("other")]);
  for (const leaveCopy of [
    () => makeOld(box, SECRET),
    () => {
      const [{ rootpage }] = rowsOf(
        box.archive,
        "SELECT rootpage FROM sqlite_schema WHERE name = 'payloads'",
      );
      const file = openSync(box.archive, "r+");
      writeSync(file, SECRET, (rootpage - 1) * 4096 + 1000);
      closeSync(file);
    },
  ]) {
    leaveCopy();
    assert.deepEqual(filesHolding(box, SECRET), [box.archive]);
    const store = openForWriting(box.archive);
    const argv = remaining(box).includes("secret") ? [box.refs.secret] : ["--finish"];
    assert.equal((await runIn(box, forget, argv, { store })).status, 0);
    assert.deepEqual(filesHolding(box, SECRET), []);
    store.close();
  }
});

test("forget waits for a read that is under way, and says so if it does not end", async (t) => {
  const box = await archiveWith(t, wholeCall("secret", { output: SECRET }));
  const [store, reader] = [openStore(t, box), openForReading(box.archive)];
  reader.exec("BEGIN; SELECT * FROM sessions");
  const { status, stdout, stderr } = await runIn(box, forget, [box.refs.secret], { store });
  assert.deepEqual([status, stdout], [74, `forgotten: ${box.refs.secret}\n`]);
  assert.match(stderr, /bytes may remain.*still using the archive.*forget --finish/);
  assert.deepEqual(filesHolding(box, SECRET), [box.archive]);
  const between = (waitMs) => waitMs > 0 && reader.exec("COMMIT");
  assert.equal((await runIn(box, forget, ["--finish"], { store, between })).status, 0);
  assert.deepEqual(filesHolding(box, SECRET), []);
  reader.close();
});

test("forget names the calls that share a payload, and a migration backup", async (t) => {
  const twins = Array.from({ length: 30 }, (_, n) =>
    wholeCall(`twin${n}`, { command: "make", output: `${n}` }),
  );
  const box = await archiveWith(t, [
    ...wholeCall("a", { output: SECRET }),
    ...wholeCall("b", { output: SECRET }),
    ...twins.flat(),
  ]);
  writeFileSync(box.archive + BACKUP_SUFFIX, "");
  const { stdout } = await runIn(box, forget, [box.refs.a], { store: openStore(t, box) });
  assert.deepEqual(stdout.split("\n"), [
    `forgotten: ${box.refs.a}`,
    `still_held_by: ${box.refs.b} (same result, result_text)`,
    `still_held_by: ${box.archive}${BACKUP_SUFFIX} (a migration backup, if the call is older than it)`,
    "",
  ]);
  assert.match(
    (await runIn(box, forget, [box.refs.twin0, "--dry-run"])).stdout,
    /(.*\(same input\)\n){20}still_held_by: more calls/,
  );
  for (const argv of [[], [box.refs.b, "--finish"], ["--finish", "--dry-run"], ["not-a-ref"]]) {
    assert.equal((await runIn(box, forget, argv)).status, 64);
  }
});
