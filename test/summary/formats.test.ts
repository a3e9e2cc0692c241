import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHides, assertShows, CAP, rows, shorten, typed, viewOf } from "./support.ts";

const FAILED = { outcome: "failure" };
const amid = (noise, middle, end = "") => `${rows(150, noise)}${middle}\n${rows(150, noise)}${end}`;

// Maven, Gradle and dotnet fetch their test runners from the network, so these follow their known formats.
test("Maven: the failed test, its values, its line and the totals", () => {
  const output = amid(
    (n) =>
      `[INFO] Running app.T${n}Test\n[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.0${n} s -- in app.T${n}Test`,
    `[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in app.SumTest
[ERROR] app.SumTest.addsUp -- Time elapsed: 0.01 s <<< FAILURE!
org.opentest4j.AssertionFailedError: expected: <41> but was: <42>
${rows(6, (n) => `\tat org.junit.jupiter.api.Assertions.check${n}(Assertions.java:${n})`)}\tat app.SumTest.addsUp(SumTest.java:17)`,
    `[ERROR] Tests run: 1204, Failures: 1, Errors: 0, Skipped: 0
[INFO] BUILD FAILURE
[INFO] Total time:  9 s
[ERROR] Failed to execute goal surefire:test on project app: There are test failures.
[ERROR] -> [Help 1]
`,
  );
  const text = shorten(output, typed("test"), FAILED);
  assertShows(text, "addsUp", "<41> but was: <42>", "SumTest.java:17", "Tests run: 1204", "BUILD FAILURE");
  assert.ok(text.length < 1800, text);
});

test("Gradle: the failed test and the task", () => {
  const output = amid(
    (n) => `> Task :m${n}:compileJava UP-TO-DATE\n\nSumTest > case${n}() PASSED\n`,
    "SumTest > addsUp() FAILED\n    org.opentest4j.AssertionFailedError at SumTest.java:17\n",
    "301 tests completed, 1 failed\n\n> Task :app:test FAILED\n\nBUILD FAILED in 9s\n4 actionable tasks: 4 executed\n",
  );
  assertShows(
    shorten(output, typed("test"), FAILED),
    "addsUp() FAILED",
    "SumTest.java:17",
    "1 failed",
    ":app:test",
  );
});

test("dotnet: a failed test, and a compiler error among warnings", () => {
  const tests = amid(
    (n) => `  Passed App.Tests.Case${n} [1 ms]`,
    `  Failed App.Tests.AddsUp [4 ms]
  Error Message:
   Assert.Equal() Failure: Values differ
Expected: 41
Actual:   42
  Stack Trace:
     at App.Tests.AddsUp() in /app/SumTests.cs:line 17
   at System.RuntimeMethodHandle.InvokeMethod(Object target)`,
    "Failed!  - Failed:     1, Passed:   300, Skipped:     0, Total:   301\n",
  );
  assertShows(
    shorten(tests, typed("test"), FAILED),
    "AddsUp [",
    "Expected: 41",
    "Actual:   42",
    "cs:line 17",
    "Failed:     1",
  );
  const build = amid(
    (n) =>
      `/app/F${n}.cs(3,9): warning CS0168: The variable 'v${n}' is declared but never used [/app/a.csproj]`,
    "/app/Sum.cs(8,2): error CS0103: The name 'totl' does not exist in the current context [/app/a.csproj]",
  );
  assertShows(shorten(build, typed("build"), FAILED), "Sum.cs(8,2)", "'totl'", "[yarp: 150 like this]");
});

test("a CI log names the step of a failure and drops the prefix from its other lines", () => {
  const step = (name, text) => text.replace(/^(?=.)/gm, `unit\t${name}\t2027-01-02T10:00:00.1234567Z `);
  const failure = "--- FAIL: TestSum (0.00s)\n    sum_test.go:17: got 42, want 41";
  const log =
    step(
      "Set up",
      rows(90, (n) => `Downloading m${n}`),
    ) +
    step(
      "Run tests",
      amid((n) => `--- PASS: Test${n} (0.00s)`, failure),
    );
  assertShows(
    shorten(log, CAP),
    "unit\tRun tests\t",
    `\n${failure}\n`,
    "each step is named on its first line",
  );
});

test("in a failed run, what passing tests print about passing is left out", () => {
  const output = amid(
    (n) => `selfcheck: 12 passed, 0 failed\nok ${n} - fine`,
    "not ok 151 - sums\n  error: 41 != 42",
    "# pass 300\n# fail 1\n# duration 3\n",
  );
  const text = shorten(output, typed("test"), FAILED);
  assertShows(text, "not ok 151", "# fail 1");
  assertHides(text.slice(text.indexOf("not ok")), "selfcheck");
});

test("a tool that nobody knows is carried by its odd lines", () => {
  const output = amid((n) => `Probe ${n}: bestanden nach ${n % 9} ms`, "Probe 150 >> Soll 41 / Ist 42 <<");
  for (const outcome of ["failure", "success"])
    assertShows(shorten(output, CAP, { outcome }), "Soll 41 / Ist 42");
});

test("mixed output is handled part by part", () => {
  const diff = rows(
    8,
    (n) =>
      `diff --git a/d${n}.c b/d${n}.c\n--- a/d${n}.c\n+++ b/d${n}.c\n@@ -1 +1 @@\n${rows(30, (m) => `+x = ${m};`)}-y`,
  );
  const search = rows(300, (n) => `src/s${n >> 5}.c:${n}:  use(it);`);
  const output = diff + search + amid((n) => `test t${n} ... ok`, "test sums ... FAILED");
  const text = shorten(output, { kind: "cap", hints: ["diff", "search", "test"] }, FAILED);
  for (let n = 0; n < 8; n++) assertShows(text, `b/d${n}.c`, `src/s${n}.c`);
  assertShows(text, "test sums ... FAILED");
});

test("a diff names the files behind a megabyte of lock file, and a search its few files", () => {
  const file = (name, lines) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n${rows(lines, (n) => `+  "p${n}": "1.0.${n}",`)}`;
  assertShows(
    shorten(file("a.lock", 30_000) + file("sum.c", 3) + file("z.lock", 30_000), typed("diff")),
    "b/sum.c",
    "b/z.lock",
  );
  const hits = ["one", "two", "three", "four"].map((name) =>
    rows(12_000, (n) => `src/${name}.c:${n}:use(it);`),
  );
  assertShows(shorten(hits.join(""), typed("search")), "src/two.c", "src/three.c");
});

test("a listing shows every folder", () => {
  const text = shorten(
    rows(1200, (n) => `./src/area${Math.floor(n / 40)}/file${n}.ts`),
    typed("list"),
  );
  for (let n = 0; n < 30; n++) assertShows(text, `/area${n}/`);
});

test("JSON keeps its ends, and an error from its middle", () => {
  const items = Array.from({ length: 400 }, (_, id) =>
    id === 200 ? { id, error: "quota spent" } : { id, ok: true },
  );
  for (const indent of [0, 2])
    assertShows(
      shorten(JSON.stringify({ items, last: 1 }, null, indent), CAP),
      '"items"',
      "quota spent",
      '"last"',
    );
});

test("a file view outlines declarations, headings, or a log's failures", () => {
  const python = rows(
    40,
    (n) => `class Shape${n}:\n    def area(self):\n${rows(20, () => "        x = x + 1")}`,
  );
  assertShows(shorten(python, viewOf("a.py")), "L461: class Shape20:");
  const numbered = python
    .split("\n")
    .map((line, n) => `${String(n + 1).padStart(6)}\t${line}`)
    .join("\n");
  assertShows(shorten(numbered, viewOf("a.py")), "L461: class Shape20:");
  const markdown = rows(40, (n) => `## Part ${n}\n${rows(20, () => "Some words about it.")}`);
  assertShows(shorten(markdown, viewOf("a.md")), "L441: ## Part 20");
  const log = amid(
    (n) => `10:00:00 INFO served ${n}`,
    "10:00:01 ERROR TypeError: x is null\n    at f (/app/f.js:3:1)",
  );
  const text = shorten(log, viewOf("server.log"));
  assertShows(text, "L151: 10:00:01 ERROR TypeError", "L152: at f (/app/f.js:3:1)");
  assertHides(text, "served 70");
});

test("a task runner's label on every line hides nothing", () => {
  const output = amid(
    (n) => `ok ${n} - fine`,
    "not ok 151 - sums\n#   at t/sum.t line 9.\n#          got: '41'",
  );
  for (const label of ["@app/core:test: ", "packages/core test: ", "[core] ", "core-1  | "]) {
    const text = shorten(output.replace(/^(?=.)/gm, label), typed("test"), FAILED);
    assertShows(text, `${label}not ok 151`, "sum.t line 9", "got: '41'");
    assert.ok(text.length < 700, text);
  }
});

test("indented JSON shows the record with a rare value whole", () => {
  const record = (n) => ({ type: n === 90 ? "fatal" : "style", line: n, text: `finding ${n}` });
  const json = JSON.stringify(
    Array.from({ length: 200 }, (_, n) => record(n)),
    null,
    2,
  );
  assertShows(
    shorten(json, CAP),
    '  {\n    "type": "fatal",\n    "line": 90,\n    "text": "finding 90"\n  },',
  );
});

test("a log with patches keeps every commit, and a status every unmerged file", () => {
  const commit = (n) =>
    `commit ${String(n).repeat(40)}\nAuthor: A\n\n    Change ${n}\n\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n${rows(150, (m) => `+let valueOf${n}${m};`)}`;
  assertShows(shorten(rows(5, commit), typed("log")), "Change 1", "Change 2", "Change 3", "Change 4");
  assertShows(
    shorten(
      amid((n) => `M  src/some/long/folder/file${n}.c`, "UU src/some/long/folder/sum.c"),
      CAP,
    ),
    "UU src",
  );
});

test("errors that quote declarations are not taken for a source file", () => {
  const error = (n) =>
    `a.ts:${n}:9 - error TS7006: Parameter 'x' has no type.\n\n${n} export function f${n}(x) {\n`;
  const text = shorten(amid(error, "b.ts:4:1 - error TS2304: Cannot find name 'totl'."), CAP, {
    outcome: "unknown",
  });
  assertShows(text, "'totl'", "like this]");
  assert.ok(text.length < 2500, text);
});

test("a failure that hundreds of tests share is shown once with its count, beside the one that differs", () => {
  const failure = (n) =>
    `---- t::case_${n} stdout ----\n\nthread 't::case_${n}' panicked at src/lib.rs:${n === 90 ? 77 : 13}:9:\n${n === 90 ? "the sum is 41" : "no pool"}\n${n ? "" : "note: run with a backtrace\n"}`;
  const text = shorten(
    `${rows(200, failure)}test result: FAILED. 0 passed; 200 failed\n`,
    typed("test"),
    FAILED,
  );
  assertShows(text, "[yarp: 199 like this]", "no pool", "case_90 stdout", "lib.rs:77", "the sum is 41");
  assert.ok(text.length < 1500, text);
});

test("between files, the complaint of the program that prints them stays", () => {
  const complaint = "cat: nope.ts: No such file or directory";
  const output = amid(
    (n) => `export function partNumber${n}(firstValue) {\n  return firstValue;\n}`,
    complaint,
  );
  for (const how of [viewOf("a.ts, nope.ts, b.ts"), CAP]) assertShows(shorten(output, how), complaint);
});

test("a listed line of a status keeps the column that tells staged from unstaged", () => {
  const entry = (n) => `${n % 2 ? " M" : "M "} src/folder${n}/file.c`;
  const listed = [...shorten(rows(600, entry), typed("status")).matchAll(/^L(\d+): (.*)$/gm)];
  assert.ok(listed.some(([, , text]) => text.startsWith(" M")));
  for (const [, number, text] of listed) assert.equal(text, entry(number - 1));
});

test("the marker's search is for a word, not for a timing", () => {
  const text = shorten(
    rows(900, (n) => `✔ an order ships (0.${152_000 + n}ms)`),
    typed("test"),
  );
  assert.match(text, /yarp search yr_\w+ '(order|ships)'/);
});

test("git's diff keeps every file, also when a check script prints it", () => {
  const file = (n) =>
    `diff --git a/f${n}.js b/f${n}.js\n--- a/f${n}.js\n+++ b/f${n}.js\n@@ -1 +1 @@\n${rows(40, (m) => `+export function step${n}x${m}() {}`)}`;
  const text = shorten(rows(20, file), typed("build"), { outcome: "failure" });
  assertShows(text, ...Array.from({ length: 20 }, (_, n) => `/f${n}.js`));
});

test("the stamps of a CI log and of a Docker build are looked past", () => {
  const warnings = (n) =>
    `/app/src/quiet${n}.js\n${rows(9, (m) => `  ${m}:1  warning  Unexpected var  no-var`)}`;
  const output = `${rows(30, warnings)}/app/src/broken.js\n${rows(9, (m) => `  ${m}:1  warning  Unexpected var  no-var`)}  40:2  error  'totl' is not defined  no-undef\n\n${rows(30, warnings)}`;
  for (const stamp of ["2026-03-01T10:11:12.1234567Z ", "#9 1.204 "]) {
    assertShows(
      shorten(output.replace(/^(?=.|\n)/gm, stamp), CAP, { outcome: "failure" }),
      "broken.js",
      "'totl'",
    );
  }
});
