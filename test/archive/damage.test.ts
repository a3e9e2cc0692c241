import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { DAMAGE_SUFFIX, MOST_CHECKED_BYTES } from "../../src/adapters/sqlite/damage.ts";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { SqliteInspector } from "../../src/adapters/sqlite/inspector.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { maintain } from "../../src/domain/archive/maintenance.ts";
import { archiveBuilder } from "../history/archive-builder.ts";
import { drive, rowsOf, wholeCall, write } from "../support/archive.ts";
import { sandbox } from "../support/sandbox.ts";

const PAGE_BYTES = 4096;

/** An archive too large to be checked whole at the start, with trees of several pages and some free ones. */
function largeArchive(t) {
  const { archive } = sandbox(t);
  const builder = archiveBuilder(archive);
  builder.add({ sources: { "source_output/before": randomBytes(MOST_CHECKED_BYTES) } });
  for (let n = 0; n < 1500; n++) builder.add({ session: `s${n >> 2}`, output: `${n}` });
  builder.close();
  const database = connect(archive);
  database.exec("CREATE TABLE spare AS SELECT zeroblob(20000); DROP TABLE spare");
  database.close();
  const sound = readFileSync(archive);
  const pages = rowsOf(
    archive,
    "SELECT name, path, pageno FROM dbstat WHERE pagetype <> 'overflow' ORDER BY path",
  );
  const spoiled = (page) => Buffer.from(sound).fill(0xa5, (page - 1) * PAGE_BYTES, page * PAGE_BYTES);
  return { archive, sound, spoiled, trees: Map.groupBy(pages, ({ name }) => name) };
}

function assertRefused(archive, what) {
  const before = readFileSync(archive);
  assert.throws(() => openForWriting(archive).close(), /is damaged/, what);
  assert.ok(before.equals(readFileSync(archive)), what);
}

test("a large archive is refused if it is cut short, or damaged at a root, a table's end or its free pages", (t) => {
  const { archive, sound, spoiled, trees } = largeArchive(t);
  openForWriting(archive).close();
  const ends = ["sessions", "tool_calls", "payloads", "snapshots", "tool_calls_started_at_idx"];
  const cases = [
    ...[...trees].map(([name, [root]]) => [`root of ${name}`, root.pageno]),
    ...ends.map((name) => [`end of ${name}`, trees.get(name).at(-1).pageno]),
    ["free pages", sound.readUInt32BE(32)],
  ];
  for (const [what, page] of cases) {
    writeFileSync(archive, spoiled(page));
    assertRefused(archive, what);
  }
  for (const missing of [1, 10 * PAGE_BYTES]) {
    writeFileSync(archive, sound.subarray(0, -missing));
    assertRefused(archive, `${missing} bytes short`);
  }
});

test("once a broker has met damage, neither it nor the next one writes, until the file is mended or moved", async (t) => {
  const { archive, sound, spoiled, trees } = largeArchive(t);
  const damaged = spoiled(trees.get("tool_calls")[2].pageno);
  const meetDamage = async () => {
    writeFileSync(archive, damaged);
    const store = openForWriting(archive);
    await write(store, wholeCall("a"));
    assert.throws(() => drive(maintain({ operation: "prune_before", beforeMs: 0 }, store)), /is damaged/);
    store.close();
  };
  await meetDamage();
  assert.ok(damaged.equals(readFileSync(archive)), "the log is not folded into the damaged file");
  assert.equal(statSync(archive + DAMAGE_SUFFIX).mode & 0o777, 0o600);
  assertRefused(archive, "as it was");
  assert.match(new SqliteInspector(archive).knownDamage(), /malformed/);
  writeFileSync(archive, damaged);
  assertRefused(archive, "written anew, but no better");

  writeFileSync(`${archive}-wal`, "");
  writeFileSync(archive, sound);
  openForWriting(archive).close();
  assert.ok(!existsSync(archive + DAMAGE_SUFFIX));

  await meetDamage();
  for (const suffix of ["", "-wal"]) renameSync(archive + suffix, `${archive}.old${suffix}`);
  openForWriting(archive).close();
  assert.ok(!existsSync(archive + DAMAGE_SUFFIX));
});
