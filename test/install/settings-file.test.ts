import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { SettingsFile } from "../../src/adapters/hosts/settings-file.ts";

const isOurs = (entry) => entry === "ours";

function edited(text, wanted, place = ["list"], position = "last") {
  const file = new SettingsFile("/settings.json", text);
  file.setEntries(place, isOurs, wanted, position);
  return file.change().after;
}

test("an entry is laid out like its neighbours, and taking it out gives the same bytes back", () => {
  const cases = [
    ['{\n\t"list": [\n\t\t"a" // why\n\t]\n}', '{\n\t"list": [\n\t\t"a", // why\n\t\t"ours"\n\t]\n}'],
    ['{"list":["a"]}', '{"list":["a", "ours"]}'],
    ['\uFEFF{\r\n  "a": 1,\r\n}\r\n', '\uFEFF{\r\n  "a": 1,\r\n  "list": [\r\n    "ours"\r\n  ],\r\n}\r\n'],
    ["{\n  // none yet\n}", '{\n  // none yet\n  "list": [\n    "ours"\n  ]\n}'],
    ['{"list": ["shadowed"], "list": ["a"]}', '{"list": ["shadowed"], "list": ["a", "ours"]}'],
  ];
  for (const [before, after] of cases) {
    assert.equal(edited(before, ["ours"]), after);
    assert.equal(edited(after, []), before);
  }
});

test("an entry that goes first leaves comments with their items", () => {
  for (const [before, after] of [
    ['["a"]', '["ours", "a"]'],
    ['[ "a" ]', '[ "ours", "a" ]'],
    ['[ // all\r\n\t// why\r\n\t"a"\r\n]', '[ // all\r\n\t"ours",\r\n\t// why\r\n\t"a"\r\n]'],
  ]) {
    assert.equal(edited(`{"list":${before}}`, ["ours"], ["list"], "first"), `{"list":${after}}`);
    assert.equal(edited(`{"list":${after}}`, []), `{"list":${before}}`);
  }
});

test("whatever the layout, other entries and every comment stay", async () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* c, ] */ ", " // c, ]\n");
  const item = fc
    .tuple(gap, fc.constantFrom('"a"', '"ours"', "[1]", '{"b":2}'), gap)
    .map((parts) => parts.join(""));
  const list = fc.tuple(fc.array(item, { maxLength: 4 }), fc.boolean(), gap);
  const comments = (text) => text.match(/c, \]/g)?.length ?? 0;
  await fc.assert(
    fc.property(
      list,
      gap,
      fc.constantFrom([], ["ours"]),
      fc.constantFrom("first", "last"),
      ([items, hasComma, end], space, wanted, position) => {
        const text = `{${space}"list":[${items.join(",")}${hasComma && items.length > 0 ? "," : ""}${end}]${space},"z":1}`;
        const errors = [];
        const after = edited(text, wanted, ["list"], position);
        const { list: entries = [], z } = parse(after, errors, { allowTrailingComma: true });
        assert.deepEqual([errors, z, entries.filter(isOurs)], [[], 1, wanted]);
        const others = (all) => all.filter((entry) => !isOurs(entry));
        assert.deepEqual(others(entries), others(parse(text).list));
        assert.equal(comments(after), comments(text));
      },
    ),
    { seed: 6, numRuns: 1000 },
  );
});

test("a file of another shape is refused with the cause", () => {
  for (const [text, cause] of [
    ['{\n"a": 1\n"b": 2}', /line 3: comma expected/],
    ["[]", /does not hold a JSON object/],
    ['{"hooks": 1}', /hooks is not an object/],
    ['{"hooks": {"list": "x"}}', /hooks.list is not a list/],
    ['{"hooks": {"list": null}}', /hooks.list is not a list/],
    [`{"a": ${"[".repeat(50_000)}}`, /nested too deeply/],
  ]) {
    assert.throws(() => edited(text, ["ours"], ["hooks", "list"]), cause);
  }
});
