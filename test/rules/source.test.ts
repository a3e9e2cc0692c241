import assert from "node:assert/strict";
import { readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { localPackFiles } from "../../src/adapters/packs/pack-files.ts";
import { readSourcePack } from "../../src/domain/rules/packs/source.ts";
import { needsShared, sandbox, SHARED } from "../support/sandbox.ts";
import { compile, passthrough, POLICY, reduce, transform, writeSource } from "./support.ts";

const read = (folder) => readSourcePack(localPackFiles, folder);
const numbered = (count) => Array.from({ length: count }, (_, at) => `w${at}`);
const matching = (match) => passthrough("a", { match: { program: ["a"], ...match } });
const filtering = (options) => reduce("a", { kind: "line_filter", ...options });
const dropping = (pattern) => filtering({ drop: [{ kind: "prefix", value: "x", ...pattern }] });
const limited = (policy) => reduce("a", undefined, { failure: { ...POLICY, ...policy } });

function expectRefusal(folder, file, cause) {
  assert.throws(
    () => read(folder),
    (error) => {
      assert.equal(error.kind, "data");
      assert.ok(
        error.message.startsWith(`${folder}/${file}: `) && error.message.includes(cause),
        `${error.message} lacks: ${cause}`,
      );
      return true;
    },
    cause,
  );
}

test("the demo pack compiles to the bytes that YARP 0.2.1 wrote", needsShared, () => {
  assert.deepEqual(
    compile(join(SHARED, "compat/demo-pack")),
    readFileSync(join(SHARED, "compat/demo-pack.yrp")),
  );
});

test("an invalid rule is refused with its file and the cause", (t) => {
  const box = sandbox(t);
  const cases = [
    ["{", "not valid JSON"],
    ["[]", "must be object"],
    [Buffer.from([0xff, 0xfe, 0x7b, 0]), "not UTF-8"],
    [`${JSON.stringify(passthrough("a"))}${" ".repeat(65_536)}`, "the limit is 65536"],
    [
      '{"id":"a","match":{"program":["a"],"\\u0070rogram":["b"]},"action":"passthrough"}',
      "'program' is given twice",
    ],
    [passthrough("a", { note: 1 }), "unknown key note"],
    [matching({ args: [] }), "unknown key match.args"],
    [passthrough("a", { action: undefined }), "action is missing"],
    [passthrough("a", { action: "hide" }), "action must be reduce or passthrough or transform"],
    ...["", "A", "-a", "a/", "a//b", "a.-b", "a b"].map((id) => [
      passthrough("a", { id }),
      `id '${id}' must be`,
    ]),
    [passthrough("a", { id: "a".repeat(129) }), "longer than 128"],
    [matching({ program: [] }), "match.program must not have fewer than 1"],
    [matching({ program: numbered(33) }), "more than 32"],
    [matching({ program: ["bin/a"] }), "not a path"],
    [matching({ program: ["a "] }), "ends with a space"],
    [matching({ program: [""] }), "match.program must have 1 to"],
    [matching({ argv_prefix: numbered(65) }), "more than 64"],
    [matching({ argv_prefix: ["a\0"] }), "NUL"],
    [matching({ argv_contains_all: ["-a", "-a"] }), "same item twice"],
    [passthrough("a", { success: POLICY }), "passthrough takes no success"],
    [reduce("a", undefined, { failure: undefined }), "reduce needs failure"],
    [passthrough("a", { action: "transform" }), "transform needs transform"],
    [{ ...transform("a"), transform: { kind: "sort" } }, "transform.kind must be line_preserving"],
    [reduce("a", { kind: "magic" }), "reducer.kind must be"],
    [reduce("a", { kind: "test_summary", drop: [] }), "test_summary takes no drop"],
    [dropping({ kind: "regex" }), "reducer.drop.0.kind must be"],
    [dropping({ case: "any" }), "case must be"],
    [dropping({ trim: "end" }), "trim must be"],
    [dropping({ value: "" }), "not 0"],
    [dropping({ value: "é".repeat(2049) }), "not 4098"],
    [dropping({ value: "\ud800" }), "half a character"],
    [filtering({ keep: numbered(257).map((value) => ({ kind: "exact", value })) }), "257 patterns"],
    [limited({ max_line_bytes: 0 }), "failure.max_line_bytes must be >= 1"],
    [limited({ max_line_bytes: 2 ** 20 + 1 }), "<= 1048576"],
    [limited({ max_output_bytes: 703 }), ">= 704"],
    [limited({ max_output_bytes: 2 ** 22 }), "together pass"],
    [limited({ min_savings_bytes: 0.5 }), "must be integer"],
    [limited({ min_savings_basis_points: 10_001 }), "<= 10000"],
  ];
  for (const [rule, cause] of cases) expectRefusal(writeSource(box, "p", [rule]), "r0.json", cause);
  expectRefusal(
    writeSource(box, "p", [passthrough("a"), passthrough("a")]),
    "r1.json",
    "already used by r0.json",
  );
});

test("an invalid manifest is refused with the cause", (t) => {
  const box = sandbox(t);
  const cases = [
    [{ schema_version: 2 }, "schema_version must be 1"],
    [{ id: "a/b" }, "id 'a/b' must be"],
    [{ id: "yarp-builtins" }, "belongs to the built-in rules"],
    [{ name: "p" }, "unknown key name"],
    [{ rules: [] }, "fewer than 1"],
    [{ rules: ["r0.json", "r0.json"] }, "same item twice"],
    ...["../p/r0.json", "/etc/hosts", ""].map((path) => [
      { rules: [path] },
      "not a relative path inside the pack",
    ]),
  ];
  for (const [manifest, cause] of cases)
    expectRefusal(writeSource(box, "p", [passthrough("a")], manifest), "pack.json", cause);
  expectRefusal(writeSource(box, "p", [], { rules: ["gone.json"] }), "gone.json", "no such file");
});

test("a source pack follows no symbolic link", (t) => {
  const box = sandbox(t);
  const folder = writeSource(box, "p", [passthrough("a")], { rules: ["linked/r0.json"] });
  symlinkSync(".", join(folder, "linked"));
  expectRefusal(folder, "linked/r0.json", "symbolic link");
  renameSync(join(folder, "pack.json"), join(folder, "real.json"));
  symlinkSync("real.json", join(folder, "pack.json"));
  expectRefusal(folder, "pack.json", "symbolic link");
});

test("a byte order mark, CRLF, nulls and spelled-out defaults make the same rule", (t) => {
  const box = sandbox(t);
  const verbose = {
    ...filtering({
      strip_ansi: false,
      keep: [],
      drop: [{ kind: "prefix", value: '"a": {', case: "sensitive", trim: "none" }],
    }),
    transform: null,
  };
  const saved = `\ufeff${JSON.stringify(verbose, undefined, 2).replaceAll("\n", "\r\n")}\r\n`;
  assert.deepEqual(read(writeSource(box, "p", [saved])).rules, [
    { ...dropping({ value: '"a": {' }), match: { program: ["a"] } },
  ]);
});
