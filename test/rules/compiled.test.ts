import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { localPackFiles as files } from "../../src/adapters/packs/pack-files.ts";
import { decodePack, encodePack } from "../../src/domain/rules/packs/compiled.ts";
import { checkedRule } from "../../src/domain/rules/packs/validation.ts";
import { SEED } from "../shell/support.ts";
import { passthrough, reduce, transform } from "./support.ts";

const RULES = [
  reduce("acme sync", { kind: "line_filter", drop: [{ kind: "prefix", value: "é " }] }),
  passthrough("acme x"),
  transform("paint"),
];
const PACK = { id: "demo", sourceDigest: "ab".repeat(32), rules: RULES.map(checkedRule) };
const BYTES = encodePack(PACK, files);
const REFUSED = { kind: "data" };

test("a compiled pack reads back as it was", () => {
  assert.deepEqual(decodePack(BYTES, files), PACK);
});

test("a change to any one byte, and every cut, is refused", () => {
  for (let at = 0; at < BYTES.length; at += 1) {
    assert.throws(() => decodePack(BYTES.with(at, BYTES[at] ^ 1), files), REFUSED, `byte ${at}`);
    assert.throws(() => decodePack(BYTES.subarray(0, at), files), REFUSED, `cut at ${at}`);
  }
});

test("fuzzed bytes give a refusal or the same rules, even where no checksum protects the reader", async () => {
  const blind = { sha256: () => Buffer.alloc(32) };
  const original = encodePack(PACK, blind);
  const junk = fc.oneof(fc.uint8Array({ maxLength: 8 }), fc.constant(new Uint8Array(8).fill(255)));
  const edits = fc.array(fc.tuple(fc.nat(original.length), junk, fc.boolean()), {
    minLength: 1,
    maxLength: 3,
  });
  await fc.assert(
    fc.property(edits, (list) => {
      const bytes = list.reduce(
        (file, [at, piece, inserts]) =>
          Buffer.concat([file.subarray(0, at), piece, file.subarray(inserts ? at : at + piece.length)]),
        original,
      );
      let pack;
      try {
        pack = decodePack(bytes, blind);
      } catch (error) {
        return assert.equal(error.kind, "data", error.stack);
      }
      assert.deepEqual(
        pack.rules.map(({ id }) => id),
        RULES.map(({ id }) => id),
      );
    }),
    { seed: SEED, numRuns: 4000 },
  );
});

test("sound checksums do not excuse an invalid rule", () => {
  const decoding = (rules) => () => decodePack(encodePack({ ...PACK, rules }, files), files);
  assert.throws(decoding([{ ...RULES[0], success: undefined }]), /rule 1: action reduce needs success/);
  assert.throws(decoding(RULES.toReversed()), /out of order/);
  assert.throws(decoding([]), /lists 0 rules/);
});

test("a pack of another format says what to do", () => {
  assert.throws(() => decodePack(BYTES.with(8, 2), files), /format 2 .* compile it again/);
  assert.throws(() => decodePack(Buffer.from("{}"), files), /not a compiled rule pack/);
});
