import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { encodeFrame, frameHeader, FrameReader, readFrames } from "../../src/domain/broker/frames.ts";
import { YarpError } from "../../src/domain/errors.ts";

const MAX = 300;
const seeded = { seed: 20_240, numRuns: 500 };
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

async function* inChunks(bytes, sizes) {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    yield bytes.subarray(at, (at += sizes[turn % sizes.length]));
  }
}

async function read(bytes, sizes) {
  const bodies = [];
  try {
    for await (const body of readFrames(inChunks(bytes, sizes), MAX)) bodies.push(body);
    return { bodies, failed: false };
  } catch (error) {
    assert.ok(error instanceof YarpError && error.kind === "data", error);
    return { bodies, failed: true };
  }
}

function readPlainly(bytes) {
  const bodies = [];
  for (let at = 0; at < bytes.length;) {
    const length = at + 8 <= bytes.length ? Number(bytes.readBigUInt64BE(at)) : 0;
    if (length < 1 || length > MAX || at + 8 + length > bytes.length) return { bodies, failed: true };
    bodies.push(bytes.subarray(at + 8, (at += 8 + length)));
  }
  return { bodies, failed: false };
}

const bodyLists = fc.array(fc.uint8Array({ minLength: 1, maxLength: MAX }).map((body) => Buffer.from(body)));
const framed = (bodies) => Buffer.concat(bodies.flatMap((body) => [frameHeader(body.length), body]));

test("frames come out as they went in, however the stream is cut", () =>
  fc.assert(
    fc.asyncProperty(bodyLists, cuts, async (bodies, sizes) => {
      assert.deepEqual(await read(framed(bodies), sizes), { bodies, failed: false });
    }),
    seeded,
  ));

test("a damaged or truncated stream gives its sound frames, then a typed error", () =>
  fc.assert(
    fc.asyncProperty(
      bodyLists,
      cuts,
      fc.nat(),
      fc.nat(255),
      fc.nat(12),
      async (bodies, sizes, at, to, lost) => {
        const whole = framed(bodies);
        whole[at % whole.length] = to;
        const bytes = whole.subarray(0, Math.max(0, whole.length - lost));
        assert.deepEqual(await read(bytes, sizes), readPlainly(bytes));
      },
    ),
    seeded,
  ));

test("an empty or oversized frame is refused from its header alone", () => {
  for (const length of [0, MAX + 1, 2 ** 32 + 5, 2 ** 63]) {
    const reader = new FrameReader();
    reader.push(frameHeader(length));
    assert.throws(() => reader.next(MAX), { message: `a frame must hold 1 to 300 bytes, not ${length}` });
  }
});

test("a frame that arrived in one chunk is not copied", () => {
  const chunk = encodeFrame("é");
  const reader = new FrameReader();
  reader.push(chunk);
  const body = reader.next(MAX);
  assert.equal(body.toString(), "é");
  chunk[8] = 0;
  assert.equal(body[0], 0);
});
