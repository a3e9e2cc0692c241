import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { vmWatchdog } from "../../src/adapters/process/vm-watchdog.ts";
import { PatternTooSlow, withDeadline } from "../../src/domain/recovery/deadline.ts";
import { compilePattern } from "../../src/domain/recovery/pattern.ts";
import { prefilterOf } from "../../src/domain/recovery/prefilter.ts";

const WHOLE = { cutStart: false, cutEnd: false };
const matching = (patterns, options, lines) =>
  compilePattern(patterns, options).scan(`${lines.join("\n")}\n`, WHOLE).matching;

const ATOMS = [
  "a",
  "b",
  "ab",
  "ba",
  "k",
  "é",
  "😀",
  "1",
  " ",
  ".",
  "\\d",
  "\\w",
  "\\W",
  "[^a]",
  "[a-c]",
  "\\pL",
];
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...ATOMS, "^", "$", "\\b", "\\B"),
    fc.array(tie("expression"), { minLength: 2, maxLength: 4 }).map((parts) => parts.join("")),
    fc.array(tie("expression"), { minLength: 2, maxLength: 3 }).map((parts) => `(${parts.join("|")})`),
    fc
      .tuple(tie("expression"), fc.constantFrom("*", "+", "?", "{2}", "{0,2}", "*?"))
      .map(([part, repeat]) => `(?:${part})${repeat}`),
    tie("expression").map((part) => `(?i:${part})`),
  ),
}));
const line = fc.string({
  unit: fc.constantFrom("a", "b", "A", "k", "\u212a", "é", "É", "😀", "1", " "),
  maxLength: 8,
});

test("skipping ahead selects exactly the lines that the engine alone selects", () => {
  return fc.assert(
    fc.property(
      expression,
      fc.boolean(),
      fc.array(line, { minLength: 20, maxLength: 40 }),
      (source, ignoreCase, lines) => {
        const engine = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
        const expected = lines.flatMap((text, at) => (engine.test(text) ? [at] : []));
        assert.deepEqual(matching([source], { ignoreCase }, lines), expected);
      },
    ),
    { seed: 1, numRuns: Number(process.env.YARP_PROPERTY_RUNS ?? 1000) },
  );
});

test("the prefilter passes over ordinary lines, and has nothing to backtrack over", () => {
  const ordinary = "2026-01-02 INFO worker-3 request took 15ms";
  for (const source of [
    "needle",
    "(?i)error|panicked",
    "\\w+Exception",
    ".*time(d )?out.*",
    "\\d{5}ms",
    "(a+)+b{3}$",
  ]) {
    const prefilter = prefilterOf(RE2JS.compile(source));
    assert.equal(prefilter.test(ordinary), false, source);
    assert.doesNotMatch(prefilter.source.replaceAll(/\\u\{\w+\}/g, ""), /[*+?{(]/, source);
  }
});

test("whole words, plain text and several patterns work as in grep", () => {
  const lines = ["ok", "token", "a --lib b", "a.c", "abc", "x--lib"];
  assert.deepEqual(matching(["ok", "--lib"], { wholeWord: true }, lines), [0, 2]);
  assert.deepEqual(matching(["A.C"], { fixed: true, ignoreCase: true }, lines), [3]);
  assert.deepEqual(matching(["(?i)OK$", "ABC"], {}, lines), [0]);
});

test("patterns past the limits are refused, and those at the limits run", () => {
  assert.throws(() => compilePattern(["a)|(b", "c"], {}), /invalid pattern 'a\)\|\(b'.*-F/);
  assert.throws(() => compilePattern(["a(?=b)"], {}), /look-around/);
  assert.throws(() => compilePattern([""], {}), /1 to 1024 bytes/);
  assert.throws(() => compilePattern(["é".repeat(513)], {}), /1 to 1024 bytes/);
  assert.throws(() => compilePattern(Array(9).fill("a"), {}), /at most 8/);
  assert.throws(() => compilePattern(["[ab]{1000}".repeat(9)], {}), /too large/);
  const longest = Array.from({ length: 8 }, (_, at) => String(at).repeat(1024));
  assert.deepEqual(matching(longest, { fixed: true, wholeWord: true }, ["7", longest[7]]), [1]);
  assert.deepEqual(matching(["a{1000}".repeat(8)], {}, ["a".repeat(999)]), []);
});

test("a pattern that makes backtracking engines explode just runs", () => {
  assert.deepEqual(matching(["(a+)+$"], {}, [`${"a".repeat(50_000)}!`, "aa"]), [1]);
});

test("the deadline ends a search between texts, and the watchdog within one", () => {
  let now = 0;
  const slow = withDeadline(compilePattern(["a"], {}), { monotonic: () => (now += 3000) }, vmWatchdog());
  slow.scan("a\n", WHOLE);
  assert.throws(() => slow.scan("a\n", WHOLE), PatternTooSlow);

  const endless = {
    cost: 1e9,
    scan: () => {
      for (;;);
    },
  };
  const impatient = { within: (_, work) => vmWatchdog().within(20, work) };
  assert.throws(
    () => withDeadline(endless, { monotonic: () => 0 }, impatient).scan("a\n", WHOLE),
    PatternTooSlow,
  );
  assert.throws(() => vmWatchdog().within(60_000, () => assert.fail("its own fault")), /its own fault/);
});
