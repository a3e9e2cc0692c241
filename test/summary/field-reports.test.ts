import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHides, assertShows, CAP, readsIn, REF, rows, shorten, typed, viewOf } from "./support.ts";

const FAILED = { outcome: "failure" };
const source = rows(1500, (n) => (n % 30 ? `  total += step(${n});` : `export function part${n}() {`));

test("field report: a failure in which nothing parses is shown raw, with no verdict", () => {
  const missing = `\n${rows(30, () => "Compiling nothing of note here")}This is not the tsc command you are looking for\n`;
  assert.equal(shorten(missing, typed("build"), FAILED), undefined);
  const long = shorten(rows(900, (n) => `étape ${n} terminée`) + missing, typed("build"), FAILED);
  assertShows(long, "This is not the tsc command you are looking for");
  assert.doesNotMatch(long, /no errors|success|passed/i);
});

test("field report: a suite that fails to load keeps its count, its file and its error", () => {
  const output = `${rows(300, (n) => ` ✓ test/ok${n}.test.ts (2 tests) 3ms`)}
⎯⎯⎯⎯⎯⎯ Failed Suites 1 ⎯⎯⎯⎯⎯⎯⎯

 FAIL  test/load.test.ts [ test/load.test.ts ]
Error: Cannot find module './gone' imported from '/app/test/load.test.ts'
 ❯ test/load.test.ts:2:1

 Test Files  1 failed | 300 passed (301)
      Tests  600 passed (600)
   Start at  10:00:00
   Duration  1.20s
`;
  const text = shorten(output, typed("test"), FAILED);
  assertShows(text, "Test Files  1 failed", "FAIL  test/load.test.ts", "Cannot find module './gone'");
});

test("field report: the tool's own totals line is copied, with the collection errors", () => {
  const error = (n) => `___ ERROR collecting tests/test_${n}.py ___
tests/test_${n}.py:1: in <module>
    import gone_${n}
E   ModuleNotFoundError: No module named 'gone_${n}'`;
  const totals = "=========== 1400 passed, 3 errors in 9.10s ===========";
  const output = `${rows(1400, (n) => `tests/test_a.py::test_${n} PASSED [ 50%]`)}${rows(3, error)}${totals}\n`;
  assertShows(shorten(output, typed("test"), FAILED), totals, "'gone_0'", "'gone_1'", "'gone_2'");
});

test("field report: a diff of line endings keeps its carriage returns", () => {
  const file = (n) =>
    `diff --git a/f${n} b/f${n}\n--- a/f${n}\n+++ b/f${n}\n@@ -1 +1 @@\n-valueOf${n}\n+valueOf${n}\r`;
  assert.equal(shorten(rows(3, file), typed("diff"), FAILED), undefined);
  const added = shorten(rows(90, file), typed("diff"), FAILED).match(/\+valueOf\d+\r?/g);
  assert.ok(added.length > 20 && added.every((line) => line.endsWith("\r")));
  assertShows(
    shorten(
      rows(900, (n) => `${n}c${n}\n< a\n---\n> a\r`),
      typed("diff"),
      FAILED,
    ),
    "< a\n---\n> a\r\n",
  );
});

test("field report: every commit that is left out of a log is in a marked and counted gap", () => {
  const commit = (n) =>
    `commit ${String(n).padStart(40, "a")}\nAuthor: A <a@example.com>\n\n    Change ${n}\n`;
  assert.equal(shorten(rows(16, commit), typed("log")), undefined);
  const text = shorten(rows(200, commit), typed("log"));
  const shown = text.split("\n").filter((line) => !line.startsWith("[yarp"));
  assertShows(text, "Change 0", "Change 30", `${1000 - shown.length} of 1000 lines in all`);
});

test("field report: all 49 failing tests are named before any is detailed", () => {
  const name = (n) => `test/f${n % 7}.test.ts > orders > handles case ${n} well`;
  const failure = (n) =>
    ` FAIL  ${name(n)}\nAssertionError: expected ${n} to be ${n + 1}\n ❯ test/f${n % 7}.test.ts:${n}:5\n`;
  const output = `${rows(49, (n) => `   × handles case ${n} well 3ms`)}\n${rows(49, failure)}      Tests  49 failed (49)\n`;
  const text = shorten(output, typed("test"), FAILED);
  for (let n = 0; n < 49; n++) assertShows(text, `handles case ${n} well`);
  for (let n = 0; n < 7; n++) assertShows(text, `test/f${n}.test.ts`);
  assertShows(text, "expected 0 to be 1");
});

test("field report: a paging notice stays last, below a marker that says what is not shown", () => {
  const notices = "[500 more lines in file. Use offset=1601 to continue.]";
  const text = shorten(source, viewOf("a.ts", 101), { notices });
  const [, from, to, fileFrom, fileTo] = /(\d+):(\d+), which are lines (\d+):(\d+) of the file/
    .exec(text)
    .map(Number);
  assert.deepEqual([fileFrom, fileTo], [from + 100, to + 100]);
  assertShows(text, "L601 (file 701): export function part600() {");
  assert.ok(text.endsWith(`  total += step(1499);\n${notices}`));
});

test("field report: a search comes back as lines of its own, in order, under a marker that says whose it is", () => {
  const hits = rows(900, (n) => `src/m${(n % 300) >> 4}.ts:${n}:use(client${n});`);
  const shown = shorten(hits, typed("search")).split("\n");
  const places = shown
    .filter((line) => !line.startsWith("[yarp: "))
    .map((line) => hits.indexOf(line.replace(/^L\d+: /, "")));
  assert.ok(places.every((place, index) => place > (places[index - 1] ?? -1)));
  assert.equal(shown.filter((line) => line.includes(REF)).length, 1);
});

test("field report: a file view is exact within the cap, and above it has one gap and no folding", () => {
  assert.equal(
    shorten(
      rows(154, () => "fi"),
      viewOf("a.sh"),
    ),
    undefined,
  );
  const same = rows(2000, () => "echo 'error: same'");
  const text = shorten(same, viewOf("a.sh"));
  assert.equal(text.match(/omitted/g).length, 1);
  assertHides(text, "like this");
});

test("field report: a view's marker is not file content, and its commands return just the omitted lines", () => {
  const text = shorten(source, viewOf("plan.ts"), { limits: { recovery_cap_bytes: 9000 } });
  const head = text.slice(0, text.indexOf("[yarp: NOT FILE CONTENT"));
  const tail = text.split("[yarp: end of outline]\n")[1];
  const reads = readsIn(text, source);
  assert.ok(reads.length > 2 && reads.every((bytes) => bytes.length <= 9000));
  assert.equal(`${head}${reads.join("")}${tail}\n`, source);
});

test("field report: recovery output is never shortened again", () => {
  assert.equal(shorten(source, { kind: "recovery" }), undefined);
});

test("field report: lines in another language pass through", () => {
  const listing = rows(60, (n) => `-rw-r--r-- 1 moi moi 12 août  ${n} 10:00 été${n}.txt`);
  for (const how of [typed("list"), typed("build"), CAP]) assert.equal(shorten(listing, how), undefined);
});
