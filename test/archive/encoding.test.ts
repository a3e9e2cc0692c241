import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { hash, randomBytes } from "node:crypto";
import { test } from "node:test";
import { zstdCompressSync } from "node:zlib";
import canonicalize from "canonicalize";
import * as fc from "fast-check";
import { decodePayload, payloadChunks } from "../../src/adapters/payload/decoder.ts";
import { payloadEncoder } from "../../src/adapters/payload/encoder.ts";
import { Utf8Check } from "../../src/adapters/payload/utf8-check.ts";
import { canonicalJson, MAX_JSON_DEPTH, sameJson } from "../../src/domain/archive/canonical-json.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { RequestRejected } from "../../src/domain/archive/rejection.ts";
import { callOperations, realPreparer } from "../support/archive.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const MIB = 1024 ** 2;
const call = callOperations("c1");
const streamed = async (payload) => Buffer.concat(await Array.fromAsync(payloadChunks(payload)));
async function* repeated(times, chunk) {
  for (let n = 0; n < times; n++) yield chunk();
}

test("JSON takes the form that an RFC 8785 library gives it", () =>
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "grapheme" }), (value) => {
      assert.equal(canonicalJson(value), canonicalize(value));
    }),
    SEEDED,
  ));

test("keys sort by code unit, also numeric ones, toJSON and __proto__", () => {
  const value = JSON.parse('{"toJSON":1,"9":-0,"10":1e21,"__proto__":[],"\\ufb33":0,"\\ud83d\\ude00":0}');
  assert.equal(canonicalJson(value), '{"10":1e+21,"9":0,"__proto__":[],"toJSON":1,"😀":0,"\ufb33":0}');
});

test("two values are the same exactly when their canonical forms are", () => {
  const small = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, "0", null),
      fc.array(tie("value"), { maxLength: 1 }),
      fc.dictionary(fc.constantFrom("0", "a"), tie("value")),
    ),
  })).value;
  return fc.assert(
    fc.property(small, small, (a, b) => sameJson(a, b) === (canonicalJson(a) === canonicalJson(b))),
    SEEDED,
  );
});

test("a lone surrogate is an escape in JSON and U+FFFD in text", () => {
  const stored = (operation) =>
    decodePayload(prepare(operation, realPreparer).snapshots[0].payload).toString();
  assert.equal(stored(call.begin({ input: { "\udc00": "cut \ud83d" } })), '{"\\udc00":"cut \\ud83d"}');
  assert.equal(stored(call.resultText({ text: "cut \ud83d" })), "cut \ufffd");
});

test("nesting up to the limit is stored, and past it is rejected without overflowing the stack", () => {
  const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
  const begin = (depth) => call.begin({ inputBefore: nested(depth), inputAfter: nested(depth) });
  assert.equal(
    prepare(begin(MAX_JSON_DEPTH), realPreparer).snapshots[1].payload.rawBytes,
    2 * MAX_JSON_DEPTH,
  );
  for (const depth of [MAX_JSON_DEPTH + 1, 200_000]) {
    assert.throws(() => prepare(begin(depth), realPreparer), RequestRejected);
  }
});

test("equal inputs before and after are encoded once", () => {
  let encoded = 0;
  const encoder = { encodeText: (text) => (encoded++, payloadEncoder.encodeText(text)) };
  const { snapshots, storedBytes } = prepare(
    call.begin({ inputBefore: { a: 1, b: [2] }, inputAfter: { b: [2], a: 1 } }),
    { encoder },
  );
  assert.deepEqual([encoded, snapshots.length, storedBytes], [1, 2, '{"a":1,"b":[2]}'.length]);
});

test("only what is worth it is compressed, and all of it comes back exactly", async () => {
  const cases = [
    [Buffer.alloc(0), "none"],
    [Buffer.alloc(100, "a"), "none"],
    [Buffer.alloc(5000, "é"), "zstd"],
    [randomBytes(5000), "none"],
    [Buffer.alloc(3 * MIB, "line €\n"), "zstd"],
    [randomBytes(3 * MIB), "none"],
  ];
  for (const [raw, compression] of cases) {
    let at = 0;
    const payload = await payloadEncoder.encodeFile(
      repeated(raw.length / 99_991, () => raw.subarray(at, (at += 99_991))),
    );
    assert.partialDeepStrictEqual(payload, { compression, rawBytes: raw.length, isUtf8: isUtf8(raw) });
    assert.deepEqual(payload.sha256, hash("sha256", raw, "buffer"));
    assert.ok(raw.equals(decodePayload(payload)) && raw.equals(await streamed(payload)));
  }
});

test("long text is encoded off the event loop, and no character is split", async () => {
  for (const text of ["a".repeat(MIB - 1) + "😀".repeat(MIB / 2) + "\ud83d", `${"a".repeat(MIB)}😀`]) {
    const pending = payloadEncoder.encodeText(text);
    assert.ok(pending instanceof Promise);
    assert.ok(Buffer.from(text).equals(decodePayload(await pending)));
  }
});

test("the UTF-8 check does not depend on where the pieces end", () => {
  const unit = fc.constantFrom("61", "c3a9", "e282ac", "f09f9880", "80", "c3", "f09f", "ff", "eda080");
  return fc.assert(
    fc.property(fc.array(unit, { maxLength: 4 }), fc.integer({ min: 1, max: 5 }), (units, step) => {
      const [bytes, check] = [Buffer.from(units.join(""), "hex"), new Utf8Check()];
      for (let at = 0; at < bytes.length; at += step) check.add(bytes.subarray(at, at + step));
      return check.isValid() === isUtf8(bytes);
    }),
    SEEDED,
  );
});

test("a payload is given up once it passes 64 MiB stored, and its source is closed", async () => {
  let [read, closed] = [0, false];
  async function* endless() {
    try {
      yield* repeated(Infinity, () => (read++, randomBytes(MIB)));
    } finally {
      closed = true;
    }
  }
  assert.equal(await payloadEncoder.encodeFile(endless()), undefined);
  assert.ok(closed && read > 64 && read < 80, `read ${read} MiB`);
});

test("a result past the payload limit is stored as a note, but a recovery text is refused", async () => {
  const encoder = {
    encodeText: async (text) => (text.length > 50 ? undefined : payloadEncoder.encodeText(text)),
  };
  const { snapshots } = await prepare(call.finish({ result: "x".repeat(98) }), { encoder });
  assert.equal(decodePayload(snapshots[0].payload).toString(), '{"notArchivedBytes":100}');
  await assert.rejects(prepare(call.resultText({ text: "x".repeat(98) }), { encoder }), /payload limit/);
});

test("a cut, doubled, changed or mislabelled body is found out, whole or streamed", async () => {
  for (const size of [5000, 3 * MIB]) {
    const sound = await payloadEncoder.encodeText(randomBytes(size / 2).toString("hex"));
    for (const change of [
      { body: sound.body.subarray(0, sound.body.length >> 1) },
      { body: zstdCompressSync(Buffer.alloc(size)) },
      { body: zstdCompressSync(Buffer.alloc(size * 4)) },
      { body: Buffer.from("not zstd") },
      { rawBytes: size + 1 },
      { rawBytes: 2 ** 50 },
      { compression: "none" },
    ]) {
      assert.throws(() => decodePayload({ ...sound, ...change }), { kind: "data", message: /is damaged/ });
      await assert.rejects(streamed({ ...sound, ...change }), { kind: "data", message: /is damaged/ });
    }
  }
});
