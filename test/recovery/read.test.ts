import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { hintsIn, recoveryOver, REF } from "./in-memory.ts";

const linesOf = (bytes) => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

test("a range gives its exact bytes within the limits, or a command that starts on them", async () => {
  const cases = fc.record({
    parts: fc.array(fc.constantFrom("\n", "\n", "\r\n", "a", "\xff", "b".repeat(300), "c".repeat(1024)), {
      maxLength: 25,
    }),
    chunkBytes: fc.integer({ min: 1, max: 2000 }),
    mostLines: fc.constantFrom(1, 3, 1900),
    range: fc.oneof(
      fc.tuple(fc.constant(false), fc.integer({ min: 1, max: 6 }), fc.nat(6)),
      fc.tuple(fc.constant(true), fc.nat(1500), fc.integer({ min: 1, max: 1500 })),
    ),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ parts, chunkBytes, mostLines, range: [inBytes, from, length] }) => {
      const source = Buffer.from(parts.join(""), "latin1");
      const limits = { recovery_cap_bytes: 1024, recovery_cap_lines: mostLines };
      const yarp = recoveryOver({ result_text: source }, { chunkBytes, limits });
      const to = from + length;
      const wanted = inBytes
        ? source.subarray(from, to)
        : Buffer.from(
            linesOf(source)
              .slice(from - 1, to)
              .join(""),
            "latin1",
          );
      const isPastEnd = to > (inBytes ? source : linesOf(source)).length;
      const { status, bytes, stderr } = await yarp(
        "read",
        REF,
        ...(inBytes ? ["--bytes"] : []),
        `${from}:${to}`,
      );
      const all = Buffer.concat([bytes, Buffer.from(stderr)]);
      assert.ok(all.length <= 1024 && linesOf(all).length <= mostLines);
      if (status === 0) {
        assert.deepEqual(bytes, wanted);
        assert.equal(stderr.includes("past the end"), isPastEnd);
        return;
      }
      const room = isPastEnd
        ? { bytes: 1024 - 128, lines: mostLines - 1 }
        : { bytes: 1024, lines: mostLines };
      assert.ok(wanted.length > room.bytes || linesOf(wanted).length > room.lines);
      const start = await yarp(...hintsIn(stderr)[0]);
      assert.deepEqual([status, bytes.length, start.status, start.stderr], [65, 0, 0, ""]);
      assert.ok(start.bytes.length > 0 && start.bytes.equals(wanted.subarray(0, start.bytes.length)));
    }),
    { seed: 4, numRuns: 800 },
  );
});

test("a terminal gets no control codes, and no more than the limit", async () => {
  const source = { stdout: `\x1b]0;title\x07\x1b[31mred\x1b[0m\r\n\x9b2J\x08\n${"\x07".repeat(1000)}\n` };
  const yarp = recoveryOver(source, { columns: 80, limits: { recovery_cap_bytes: 1024 } });
  assert.equal((await yarp("read", REF, "1:2")).stdout, "red\n\\u{9b}2J\\x08\n");
  const { stdout, stderr } = await yarp("read", REF, "3:3");
  assert.match(stdout, /^(\\x07)+$/);
  assert.match(stderr, /cut short/);
  assert.ok(stdout.length + stderr.length <= 1024);
});

test("each mistake gets one line that says the right form", async () => {
  const yarp = recoveryOver({ stdout: "a\nb\n", stderr: "c\n" });
  const mistakes = [
    [[], /such as 1:200/],
    [["stdout"], /'stdout' is not a range of lines; write FIRST:LAST/],
    [["stdout", "0:2"], /counted from 1/],
    [["stdout", "3:2"], /not a range of lines/],
    [["stdout", "--bytes", "2:2"], /not a range of bytes/],
    [["stdout", "1:2", "--bytes", "0:2"], /not both/],
    [["1:2"], /source is required; choose: stdout, stderr, as in: yarp read/],
    [["result_text", "--bytes=0:2"], /no source 'result_text'.* stdout --bytes 0:2/],
  ];
  for (const [argv, message] of mistakes) {
    const { status, stdout, stderr } = await yarp("read", REF, ...argv);
    assert.deepEqual([status, stdout, stderr.split("\n").length], [65, "", 2]);
    assert.match(stderr, message);
    for (const hint of hintsIn(stderr)) assert.equal((await yarp(...hint)).status, 0);
  }
});
