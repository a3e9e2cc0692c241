import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { WINDOW_BYTES } from "../../src/domain/recovery/line-blocks.ts";
import { hintsIn, recoveryOver, REF } from "./in-memory.ts";

const numbered = (count, text = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, at) => `${text(at + 1)}\n`).join("");
const quoted = (stdout) => stdout.split("\n").filter((line) => /^stdout[:-]\d/.test(line));

test("the lines shown are grep's, wherever chunks end", async () => {
  const line = fc.constantFrom("", "hit", "a hit é", "miss", "\x1b[31mh\x1b[0mit", "hit\r", "日本");
  const small = (max) => fc.integer({ min: 0, max });
  const cases = fc.record({
    lines: fc.array(line, { minLength: 1, maxLength: 30, size: "max" }),
    last: fc.constantFrom("", "hit", "miss"),
    chunkBytes: fc.integer({ min: 1, max: 60 }),
    before: small(3),
    after: small(3),
    most: fc.integer({ min: 1, max: 6 }),
    invert: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ lines, last, chunkBytes, before, after, most, invert }) => {
      const plain = [...lines, ...(last ? [last] : [])].map((text) => text.replaceAll(/\x1b\[\d+m|\r/g, ""));
      const all = plain.flatMap((text, at) => (text.endsWith("hit") === invert ? [] : [at]));
      const selected = all.slice(0, most);
      const expected = plain.flatMap((text, at) => {
        const mark = selected.includes(at) ? ":" : "-";
        const isNear = selected.some((match) => at >= match - before && at <= match + after);
        return isNear ? [`stdout${mark}${at + 1}${mark}${text}`] : [];
      });
      const yarp = recoveryOver({ stdout: `${lines.join("\n")}\n${last}` }, { chunkBytes });
      const flags = [`-B${before}`, `--after-context=${after}`, `-m${most}`, invert ? "-nv" : "-n"];
      const { status, stdout } = await yarp("search", REF, "hi+t$", ...flags);
      assert.deepEqual(quoted(stdout), expected);
      assert.equal(status, all.length > 0 ? 0 : 1);
      if (all.length > 0)
        assert.match(stdout, new RegExp(`matches=${all.length} showing=${selected.length} `));
    }),
    { seed: 2, numRuns: 400 },
  );
});

test("output stays within any limits, and every command that it offers works", async () => {
  const line = fc
    .tuple(fc.constantFrom("x", "é", "\x07", "\x1b[1mx"), fc.constantFrom(0, 20, 700, 40_000), fc.boolean())
    .map(
      ([filler, length, matches]) =>
        filler.repeat(length) + (matches ? "needle" : "") + filler.repeat(length / 2),
    );
  const limits = fc.record({
    recovery_cap_bytes: fc.constantFrom(1024, 3000, 32_768),
    recovery_cap_lines: fc.constantFrom(1, 4, 9, 1900),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 8 }), limits, async (lines, limit) => {
      const yarp = recoveryOver({ stdout: lines.join("\n"), stderr: "needle\n" }, { limits: limit });
      const { status, stdout, stderr } = await yarp("search", REF, "needle");
      assert.deepEqual([status, stderr], [0, ""]);
      assert.ok(Buffer.byteLength(stdout) <= limit.recovery_cap_bytes);
      assert.ok(stdout.split("\n").length - 1 <= limit.recovery_cap_lines);
      assert.doesNotMatch(stdout, /[\x00-\x09\x0b-\x1f\ufffd]/);
      for (const match of stdout.match(/^stdout:.*/gm) ?? []) assert.match(match, /needle/);
      assert.notEqual(hintsIn(stdout).length, 0);
      for (const hint of hintsIn(stdout))
        assert.match((await yarp(...hint)).stdout, /needle/, hint.join(" "));
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("to fit the limits, context goes before matches do", async () => {
  const source = { stdout: numbered(1000) };
  const header = async (recovery_cap_lines) =>
    (await recoveryOver(source, { limits: { recovery_cap_lines } })("search", REF, "00$")).stdout.split(
      "\n",
    )[1];
  assert.match(await header(60), /matches=10 showing=10 before=1 after=1/);
  assert.match(await header(20), /matches=10 showing=6 before=0 after=0/);
  const { stdout } = await recoveryOver(source, { limits: { recovery_cap_lines: 1 } })("search", REF, "00$");
  const first = `first=stdout:100; read=yarp read ${REF} stdout 100:100`;
  assert.equal(stdout, `[yarp search: ref=${REF}; matches=10; showing=0; omitted=10; ${first}]\n`);
});

test("a line too long to hold is searched, with its ends and numbers right", async () => {
  const filler = "ab ".repeat(WINDOW_BYTES / 3);
  const yarp = recoveryOver({ stdout: `first\n<${filler}needle${filler}>\nlast\n` });
  const { stdout } = await yarp("search", REF, "ne+dle", "-C1");
  assert.deepEqual(
    quoted(stdout).map((line) => line.replace(/[ab ]{50,}/g, "~")),
    ["stdout-1-first", "stdout:2:...~needle~...", "stdout-3-last"],
  );
  assert.match((await yarp(...hintsIn(stdout)[0])).stdout, /needle/);
  assert.equal((await yarp("search", REF, "^[ab ]|[ab ]$")).status, 1);
  assert.match((await yarp("search", REF, "^<|>$")).stdout, /matches=1 /);
  assert.match((await yarp("search", REF, "-v", "needle")).stdout, /matches=2 /);
});

test("a match is found where it crosses from one window of a long line into the next", async () => {
  const yarp = recoveryOver({
    stdout: `${"x".repeat(WINDOW_BYTES - 8000)}<${"y".repeat(60_000)}>${"z".repeat(200_000)}`,
  });
  assert.match((await yarp("search", REF, "<y+>")).stdout, /matches=1 /);
});

test("invalid UTF-8 hides no line", async () => {
  const yarp = recoveryOver({ stdout: Buffer.from("\xff\xfe\n\xe6\x97error \x00\x9b\n", "latin1") });
  assert.deepEqual(quoted((await yarp("search", REF, "error", "-C0")).stdout), [
    "stdout:2:\ufffderror \\x00\ufffd",
  ]);
});

test("each mistake gets one line that says the right form", async () => {
  const yarp = recoveryOver({ stdout: "a\nb\n" });
  const mistakes = [
    [[REF], /then a pattern \(usage: yarp search REF PATTERN/],
    [["FAILED", REF], /'FAILED' is not a reference.*usage/],
    [[REF, "a", "-e", "b"], /its own -e/],
    [[REF, "a", "-C1", "-A2"], /-C and -A disagree/],
    [[REF, "a", "-C", "51"], /-C takes a whole number from 0 to 50/],
    [[REF, "a", "-m0"], /-m takes a whole number from 1 to 100/],
    [[REF, "f(\x1b[2J\n"], /invalid pattern 'f\(\\x1b.*add -F/],
  ];
  for (const [argv, message] of mistakes) {
    const { status, stdout, stderr } = await yarp("search", ...argv);
    assert.deepEqual([status, stdout, stderr.split("\n").length], [65, "", 2]);
    assert.match(stderr, message);
  }
  const { status, stdout, stderr } = await yarp("search", REF, "a\\|b");
  assert.deepEqual([status, stdout], [1, "No matches\n"]);
  assert.match(stderr, /write 'one\|two'/);
});
