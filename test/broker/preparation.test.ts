import assert from "node:assert/strict";
import { test } from "node:test";
import { payloadEncoder } from "../../src/adapters/payload/encoder.ts";

const MIB = 1024 ** 2;

test("two large files are prepared at once, a failed one frees its turn, and small ones pass", async () => {
  const [twoBegun, mayEnd] = [Promise.withResolvers(), Promise.withResolvers()];
  let begun = 0;
  async function* file(mebibytes, failure) {
    for (let at = 0; at < mebibytes; at++) yield Buffer.alloc(MIB, "line\n");
    if (mebibytes < 3) return;
    if (++begun === 2) twoBegun.resolve();
    await mayEnd.promise;
    if (failure) throw failure;
  }
  const large = [new Error("gone"), new Error("gone"), undefined, undefined].map((failure) =>
    payloadEncoder.encodeFile(file(4, failure)).then(
      ({ rawBytes }) => rawBytes,
      ({ message }) => message,
    ),
  );
  await twoBegun.promise;
  assert.equal((await payloadEncoder.encodeFile(file(2))).rawBytes, 2 * MIB);
  assert.equal((await payloadEncoder.encodeText("x".repeat(4 * MIB))).rawBytes, 4 * MIB);
  assert.equal(begun, 2);
  mayEnd.resolve();
  assert.deepEqual(await Promise.all(large), ["gone", "gone", 4 * MIB, 4 * MIB]);
});

test("a short text that is stored raw keeps its bytes when the next is encoded", () => {
  const [first, second] = ["first €", "other €"].map((text) => payloadEncoder.encodeText(text));
  assert.deepEqual([String(first.body), String(second.body)], ["first €", "other €"]);
});

test("the longest text that is encoded at once loses nothing, in the widest characters", () => {
  assert.equal(payloadEncoder.encodeText("€".repeat(MIB / 4)).rawBytes, (3 * MIB) / 4);
});
