import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { printable, stripAnsi } from "../../src/domain/text/control-codes.ts";
import { CAP, readsIn, REF, shorten, shortenAll, typed, viewOf } from "./support.ts";

const RUNS = Number(process.env.YARP_PROPERTY_RUNS ?? 120);
const check = (property, share = 1) => fc.assert(property, { seed: 20_270_102, numRuns: RUNS * share });

const line = fc.oneof(
  fc.constantFrom(
    "",
    "}",
    "test case_# ... ok",
    "test case_# ... FAILED",
    "src/a#.c:#:3: error: no member named 'x#'",
    "warning: unused variable `v#`",
    "    at run (/app/lib/m#.js:#:9)",
    "AssertionError: # != 7",
    "  # | let größe = 注文;\r",
    "\x1b[31mFAIL\x1b[0m suite #",
    "10%\r50%\rdone #",
    "diff --git a/f#.ts b/f#.ts",
    "@@ -1,2 +1,2 @@ function f#() {",
    "+  added(#);\r",
    "src/lib/m#.ts:#:  const hitCount = #;",
    "src/lib/m#.ts",
    "export function nameOf#(id) {",
    "    #\tdef numbered_#():",
    "3 failed, # passed",
    "\x00\x07bell #",
  ),
  fc.string({ unit: "binary", maxLength: 60 }).map((text) => text.replaceAll("\n", "")),
  fc
    .tuple(fc.constantFrom("x", "😀", "\x01", "error é "), fc.nat(9000))
    .map(([unit, count]) => unit.repeat(count)),
);
const output = fc
  .tuple(
    fc.array(fc.tuple(line, fc.integer({ min: 1, max: 40 })), { minLength: 1, maxLength: 30, size: "max" }),
    fc.boolean(),
  )
  .map(([groups, isOpen]) => {
    let serial = 0;
    const lines = groups.flatMap(([text, count]) =>
      Array.from({ length: text.length > 200 ? 1 + (count % 3) : count }, () =>
        text.replaceAll("#", serial++),
      ),
    );
    return lines.join("\n") + (isOpen ? "" : "\n");
  });
const treatment = fc.constantFrom(
  CAP,
  typed("test"),
  typed("diff"),
  typed("search"),
  viewOf("a.ts"),
  viewOf("a.log", 40),
);
const options = fc
  .record({
    cap: fc.constantFrom(1024, 1500, 5120, 20_000),
    outcome: fc.constantFrom("success", "failure", "unknown"),
    completeness: fc.constantFrom("complete", "incomplete"),
  })
  .map(({ cap, ...ending }) => ({ ...ending, limits: { cap_bytes: cap, file_view_cap_bytes: cap } }));

/** Walks a shortened text beside its source, and fails at the first line that is not where it claims to be. */
function assertFaithful(text, source, isView) {
  const lines = source.split(/(?<=\n)/).map((one) => one.replace(/\n$/, ""));
  const visible = (number) =>
    printable(
      stripAnsi(lines[number - 1])
        .replace(/\r+$/, "")
        .split("\r")
        .at(-1),
    );
  let [next, gap] = [1, [0, 0]];
  for (const row of text.split("\n")) {
    const marked = /^\[yarp: (?:omitted (?:lines )?|NOT FILE CONTENT: omitted \d+ lines, )(\d+):(\d+)/.exec(
      row,
    );
    const shown = (isView ? row : row.replace(/\r$/, "")).replace(/ \[yarp: \d+\+? like this\]$/, "");
    const listed = /^L(\d+)(?: \(file \d+\))?: (.*?)…?$/s.exec(shown);
    if (marked) {
      gap = marked.slice(1).map(Number);
      assert.equal(gap[0], next, row);
      next = gap[1] + 1;
    } else if (listed) {
      if (Number(listed[1]) === next) next++;
      else assert.ok(listed[1] >= gap[0] && listed[1] <= gap[1], row);
      assert.ok(visible(listed[1]).includes(listed[2]), row);
    } else if (!/^\[yarp: (?:outline|end of|omitted parts|omitted no)/.test(row)) {
      const whole = isView ? lines[next - 1] : visible(next);
      const pieces = shown.split(/\[yarp: omitted \d+ bytes\]/);
      if (pieces.length === 1) assert.equal(shown, whole);
      else
        assert.ok(
          whole.startsWith(pieces[0]) && whole.endsWith(pieces.at(-1)) && whole.includes(pieces[1]),
          row,
        );
      next++;
    }
  }
  assert.equal(next - 1, lines.length, "every line is shown or in a marked gap");
}

test("each shown line is in the source at its number, and the gaps account for the rest", () =>
  check(
    fc.property(output, treatment, options, (source, how, given) => {
      const text = shorten(source, how, given);
      if (text !== undefined) assertFaithful(text, source, how.kind === "file-view");
    }),
  ));

test("the cap is never passed, the text is well formed, and its commands are within the recovery limits", () =>
  check(
    fc.property(
      output,
      fc.uint8Array(),
      treatment,
      options,
      fc.nat(300),
      (start, junk, how, given, reservedBytes) => {
        const source = Buffer.concat([Buffer.from(start), junk]);
        const notices = "Command exited with code 3";
        const text = shorten(source, how, { ...given, notices, reservedBytes: reservedBytes >> 2 });
        const cap = given.limits.cap_bytes;
        if (text === undefined) return assert.ok(Buffer.byteLength(source.toString() + notices) <= cap);
        assert.ok(Buffer.byteLength(text) + (reservedBytes >> 2) <= cap);
        assert.ok(text.isWellFormed() && text.includes(`ref=${REF}`) && text.endsWith(`\n${notices}`));
        const reads = readsIn(text, source);
        assert.ok(reads.length > 0 && reads.every((bytes) => bytes.length > 0 && bytes.length <= 32_768));
      },
    ),
  ));

test("two streams share one cap", () =>
  check(
    fc.property(
      output,
      output,
      fc.constantFrom(CAP, typed("test")),
      options,
      (stdout, stderr, how, given) => {
        const shown = { stdout, stderr, ...shortenAll({ stdout, stderr }, how, given)?.texts };
        assert.ok(Buffer.byteLength(shown.stdout + shown.stderr) <= given.limits.cap_bytes);
      },
    ),
    0.5,
  ));

test("a long source gives the same faithful text wherever its chunks end", () =>
  check(
    fc.property(
      output,
      treatment,
      fc.integer({ min: 200, max: 70_000 }),
      fc.boolean(),
      (part, how, chunkBytes, hasHuge) => {
        const half = `${part}\n`.repeat(Math.ceil(200_000 / (part.length + 200)));
        const source =
          half + (hasHuge ? `${"é huge ".repeat(30_000)}\n` : "") + half + "é".repeat(hasHuge ? 90_000 : 0);
        const text = shorten(source, how);
        assert.equal(shorten(source, how, { chunkBytes }), text);
        if (text !== undefined) assertFaithful(text, source, how.kind === "file-view");
      },
    ),
    0.1,
  ));
