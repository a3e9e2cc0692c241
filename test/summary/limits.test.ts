import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertHides,
  assertShows,
  CAP,
  readsIn,
  rows,
  shorten,
  shortenAll,
  typed,
  viewOf,
} from "./support.ts";

const numbers = rows(3000, (n) => n + 1);
const passing = (count) =>
  `${rows(count, (n) => `test case_${n} ... ok`)}test result: ok. ${count} passed; 0 failed\n`;
const policy = (maxOutputBytes, more) => ({
  maxOutputBytes,
  maxLineBytes: 4096,
  minSavingsBytes: 64,
  minSavingsBasisPoints: 500,
  ...more,
});
const pattern = (kind, value, more) => ({ kind, value, case: "sensitive", trim: "none", ...more });
const ruled = (rule, outputs = []) => ({
  kind: "summary",
  outputs,
  rule: { success: policy(1024), failure: policy(4096), restricted: false, ...rule },
});
const filtered = (filter, rule) =>
  ruled({ filter: { stripAnsi: true, drop: [], keep: [], ...filter }, ...rule });

test("a text of just the cap stays, and one byte more is shortened", () => {
  assert.equal(shorten("x".repeat(5120), CAP), undefined);
  assertShows(shorten("x".repeat(5121), CAP), "bytes]x");
});

test("a cap of 0 leaves everything but routine lines, and file views have a cap of their own", () => {
  assert.equal(shorten(numbers, CAP, { limits: { cap_bytes: 0 } }), undefined);
  assert.equal(shorten(numbers, viewOf("a"), { limits: { file_view_cap_bytes: 0 } }), undefined);
  assert.ok(shorten(numbers, viewOf("a"), { limits: { file_view_cap_bytes: 9000 } }).length > 8000);
  const notes = rows(400, (n) => `remark number ${n}`);
  const text = shorten(notes + passing(900), typed("test"), { limits: { cap_bytes: 0 } });
  assertShows(text, notes, "900 passed");
  assertHides(text, "case_400");
});

test("below the cap a passing run shrinks to its totals and whatever is not known to be routine", () => {
  const text = shorten(`src/a.py   40   2   95%\nDEBUG: x=3\n${passing(100)}`, typed("test"));
  assertShows(text, "95%", "DEBUG: x=3", "test result: ok. 100 passed");
  assert.ok(text.length < 400);
  assert.equal(shorten(passing(12), typed("test")), undefined, "too little to save");
  assert.equal(shorten(passing(100), typed("test", "diff")), undefined);
  assert.equal(shorten(passing(100), { kind: "cap", hints: ["test"] }), undefined);
});

test("a host's preview that fits the cap gives way only to a smaller text", () => {
  const text = shorten(`${numbers}fatal: the end\n`, CAP, { hostBytes: 2200 });
  assert.ok(text.length < 2200);
  assertShows(text, "fatal: the end");
  assert.equal(shorten(numbers, CAP, { hostBytes: 300 }), undefined);
});

test("an incomplete source says so", () => {
  assertShows(shorten(numbers, CAP, { completeness: "incomplete" }), "incomplete");
  assertHides(shorten(numbers, CAP), "incomplete");
});

test("a short stream stays as it is beside a long one, whose marker names it", () => {
  const { texts } = shortenAll(
    { stdout: numbers, stderr: rows(20, (n) => `a remark that matters ${n}`) },
    CAP,
  );
  assert.deepEqual(Object.keys(texts), ["stdout"]);
  assert.match(texts.stdout, /yarp read yr_\w+ stdout \d+:\d+/);
  assert.ok(texts.stdout.endsWith("3000\n"));
});

test("colours that alone pass the cap go, and no line is said to be missing", () => {
  const text = shorten(
    rows(40, (n) => `${"\x1b[0m".repeat(40)}${n}`),
    CAP,
  );
  assertShows(
    text,
    rows(40, (n) => n),
    "omitted no lines",
  );
});

test("a line too long for one read is recovered by bytes", () => {
  const source = `${"0123456789".repeat(9000)}\n`;
  const text = shorten(source, viewOf("a.min.js"));
  assert.equal(readsIn(text, source).join(""), source);
  const [head, omitted, tail] = text.split("\n")[0].split(/\[yarp: omitted (\d+) bytes\]/);
  assert.equal(head.length + Number(omitted) + tail.length, 90_000);
});

test("a view that needs more commands than fit says where to go on to", () => {
  const source = rows(200_000, (n) => `const value${n} = ${n};`);
  const text = shorten(source, viewOf("a.js"));
  assert.match(text, /and so on to line 1999\d\d; yarp search/);
  assert.ok(readsIn(text, source).every((bytes) => bytes.length <= 32_768));
});

test("a filter drops and keeps lines as its patterns say, and drop wins", () => {
  const output = `${rows(40, (n) => `unchanged ${n} file`)}  Copied a\nSKIPPED b\ncopied c.tmp\nsynced\n`;
  const dropped = shorten(output, filtered({ drop: [pattern("prefix", "unchanged ")] }));
  assertShows(dropped, "  Copied a\nSKIPPED b\ncopied c.tmp\nsynced");
  assertHides(dropped, "file");
  const keep = [
    pattern("prefix", "COPIED", { case: "ascii_insensitive", trim: "start" }),
    pattern("exact", "synced"),
  ];
  const kept = shorten(output, filtered({ keep, drop: [pattern("suffix", ".tmp")] }));
  assertShows(kept, "  Copied a\n", "\nsynced");
  assertHides(kept, "SKIPPED", "c.tmp");
});

test("a filter finds its lines in the middle of a long output", () => {
  const output = rows(60_000, (n) => (n === 30_000 ? "step thirty done" : "step number done"));
  assertShows(shorten(output, filtered({ keep: [pattern("contains", "thirty")] })), "\nstep thirty done\n");
});

test("a rule's policy sets size, line length and least savings, but never lifts the cap", () => {
  assert.ok(shorten(numbers, ruled({}, ["log"])).length <= 1024);
  assert.ok(shorten(numbers, ruled({}, ["log"]), { outcome: "failure" }).length > 2000);
  assert.ok(shorten(numbers, filtered({}, { success: policy(1e6) })).length <= 5120);
  const narrow = shorten(
    rows(9, () => "w".repeat(900)),
    filtered({}, { success: policy(4096, { maxLineBytes: 100 }) }),
  );
  assertHides(narrow, "w".repeat(101));
  assert.equal(
    shorten(passing(100), ruled({ success: policy(4096, { minSavingsBytes: 4000 }) }, ["test"])),
    undefined,
  );
});

test("a restricted rule hides neither the outcome nor a diagnostic", () => {
  const errors = rows(9, (n) => `src/f${n}.c:${n}:1: error: the fault is ${"of this kind ".repeat(5)}${n}`);
  const output = `${rows(200, (n) => `unchanged ${n}`)}${errors}warning: odd\n9 failed\nbye\n`;
  const rule = { restricted: true, failure: policy(704, { maxLineBytes: 1 }) };
  for (const cap_bytes of [0, 5120]) {
    const text = shorten(output, filtered({ keep: [pattern("exact", "nothing")] }, rule), {
      outcome: "failure",
      limits: { cap_bytes },
    });
    assertShows(text, errors, "warning: odd", "9 failed");
    assertHides(text, "unchanged 100");
  }
});

test("a range is within the recovery limits also once its invalid bytes are decoded", () => {
  for (const ending of ["\n", ""]) {
    const source = Buffer.from(`${"\xe9".repeat(30)}${ending}`.repeat(2000), "latin1");
    const reads = readsIn(shorten(source, viewOf("a.txt")), source);
    assert.ok(reads.length > 2 && reads.every((bytes) => Buffer.byteLength(bytes.toString()) <= 32_768));
  }
});
