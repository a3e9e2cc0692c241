import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { vmWatchdog } from "../../src/adapters/process/vm-watchdog.ts";
import { PatternTooSlow, withDeadline } from "../../src/domain/recovery/deadline.ts";
import { compilePattern } from "../../src/domain/recovery/pattern.ts";
import { prefilterOf } from "../../src/domain/recovery/prefilter.ts";

const WHOLE = { cutStart: false, cutEnd: false };
const matching = async (patterns, options, lines) =>
  (await compilePattern(patterns, options)).scan(`${lines.join("\n")}\n`, WHOLE).matching;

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
    fc.asyncProperty(
      expression,
      fc.boolean(),
      fc.array(line, { minLength: 20, maxLength: 40 }),
      async (source, ignoreCase, lines) => {
        const engine = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
        const expected = lines.flatMap((text, at) => (engine.test(text) ? [at] : []));
        assert.deepEqual(await matching([source], { ignoreCase }, lines), expected);
      },
    ),
    { seed: 1, numRuns: Number(process.env.YARP_PROPERTY_RUNS ?? 1000) },
  );
});

test("plain patterns, which go without re2js, mean what they mean to it", () => {
  const token = fc.constantFrom(
    "a",
    "b",
    "k",
    "É",
    "😀",
    "-",
    " ",
    "\r",
    ".",
    "^",
    "$",
    "|",
    "\\.",
    "\\|",
    "\\-",
    "\\\\",
  );
  const text = fc.string({
    unit: fc.constantFrom(...Array.from("abAk\u212aé😀- .|\\\u2028"), "\r."),
    maxLength: 5,
  });
  const options = fc.record({ fixed: fc.boolean(), ignoreCase: fc.boolean(), wholeWord: fc.boolean() });
  const pattern = fc.string({ unit: token, minLength: 1, maxLength: 4 });
  return fc.assert(
    fc.asyncProperty(pattern, options, fc.array(text, { minLength: 30 }), async (source, option, lines) => {
      const grouped = `(?:${option.fixed ? RE2JS.quote(source) : source})`;
      assert.deepEqual(
        await matching([source], option, lines),
        await matching([grouped], { ...option, fixed: false }, lines),
      );
    }),
    { seed: 5, numRuns: Number(process.env.YARP_PROPERTY_RUNS ?? 500) },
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

test("whole words, plain text and several patterns work as in grep", async () => {
  const lines = ["ok", "token", "a --lib b", "a.c", "abc", "x--lib"];
  assert.deepEqual(await matching(["ok", "--lib"], { wholeWord: true }, lines), [0, 2]);
  assert.deepEqual(await matching(["A.C"], { fixed: true, ignoreCase: true }, lines), [3]);
  assert.deepEqual(await matching(["\\<ok\\>", "[\\<.]c"], {}, lines), [0, 3]);
  assert.deepEqual(await matching(["(?i)OK$", "ABC"], {}, lines), [0]);
});

test("patterns past the limits are refused, and those at the limits run", async () => {
  await assert.rejects(compilePattern(["a)|(b", "c"], {}), /invalid pattern 'a\)\|\(b'.*-F/);
  await assert.rejects(compilePattern(["a(?=b)"], {}), /look-around/);
  await assert.rejects(compilePattern([""], {}), /1 to 1024 bytes/);
  await assert.rejects(compilePattern(["é".repeat(513)], {}), /1 to 1024 bytes/);
  await assert.rejects(compilePattern(Array(9).fill("a"), {}), /at most 8/);
  await assert.rejects(compilePattern(["[ab]{1000}".repeat(9)], {}), /too large/);
  const longest = Array.from({ length: 8 }, (_, at) => String(at).repeat(1024));
  assert.deepEqual(await matching(longest, { fixed: true, wholeWord: true }, ["7", longest[7]]), [1]);
  assert.deepEqual(await matching(["a{1000}".repeat(8)], {}, ["a".repeat(999)]), []);
});

test("a pattern that makes backtracking engines explode just runs", async () => {
  assert.deepEqual(await matching(["(a+)+$"], {}, [`${"a".repeat(50_000)}!`, "aa"]), [1]);
});

test("the deadline ends a search between texts, and the watchdog within one", async () => {
  let now = 0;
  const slow = withDeadline(
    await compilePattern(["a"], {}),
    { monotonic: () => (now += 3000) },
    vmWatchdog(),
  );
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
