import assert from "node:assert/strict";
import { copyFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { sandbox } from "../support/sandbox.ts";

const CHANGES = {
  deleted: (file) => rmSync(file),
  replaced: (file) => (copyFileSync(file, `${file}.new`), renameSync(`${file}.new`, file)),
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`a file that is ${name} in a long quiet folder is missed at once, and from then on`, async (t) => {
    const cases = ["", "-wal", "-shm"].map((suffix) => {
      const { archive } = sandbox(t);
      return { file: archive + suffix, store: openForWriting(archive) };
    });
    for (const { file, store } of cases) {
      while (Date.now() - statSync(dirname(file)).ctimeMs < 100) await sleep(10);
      assert.deepEqual([store.isAtPath(), store.isAtPath()], [true, true]);
      change(file);
      assert.deepEqual([store.isAtPath(), store.isAtPath()], [false, false], file);
      store.close();
    }
  });
}
