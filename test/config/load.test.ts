import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadConfig } from "../../src/adapters/config/load.ts";
import { CONFIG_TEMPLATE } from "../../src/adapters/config/template.ts";
import { settings } from "../../src/domain/config/settings.ts";
import { sandbox } from "../support/sandbox.ts";

const FILE = ".config/yarp/config.toml";
const load = (box, variables = {}) =>
  loadConfig({ variables: { HOME: box.home, ...variables }, workingDirectory: box.project });

test("with no file, every setting has its default", (t) => {
  const box = sandbox(t);
  assert.deepEqual(load(box), {
    version: 1,
    pruning: { enabled: true, wrap: "auto", exclude: [] },
    output: {
      cap_bytes: 5120,
      file_view_cap_bytes: 5120,
      recovery_cap_bytes: 32768,
      recovery_cap_lines: 1900,
    },
    archive: { enabled: true, path: box.archive, on_failure: "continue", exclude: [], keep_days: 0 },
    rules: { packs: [] },
  });
});

test("the template names every setting, with its true default", (t) => {
  const box = sandbox(t);
  const defaults = load(box);
  const text = CONFIG_TEMPLATE.replaceAll(/^# (?=\w+ = )/gm, "");
  assert.equal(text.match(/^\w+ = /gm).length, settings().size);
  box.write(FILE, text);
  assert.deepEqual(load(box), defaults);
});

test("the cap of file views follows the cap unless it is set", (t) => {
  const box = sandbox(t);
  box.configure("output.cap_bytes = 9000");
  assert.equal(load(box).output.file_view_cap_bytes, 9000);
  box.configure("output = { cap_bytes = 9000, file_view_cap_bytes = 0 }");
  assert.equal(load(box).output.file_view_cap_bytes, 0);
});

test("paths start at the file's folder or the home, and patterns stay as written", (t) => {
  const box = sandbox(t);
  box.configure(
    '[archive]\npath = "a.db"\nexclude = [".env"]\n[rules]\npacks = ["../p.yrp", "~/q.yrp", "/r.yrp"]',
  );
  const { archive, rules } = load(box);
  assert.equal(archive.path, join(box.home, ".config/yarp/a.db"));
  assert.deepEqual(archive.exclude, [".env"]);
  assert.deepEqual(rules.packs, [join(box.home, ".config/p.yrp"), join(box.home, "q.yrp"), "/r.yrp"]);
});

test("XDG folders win over the home, count as unset when empty, and must be absolute", (t) => {
  const box = sandbox(t);
  box.write("xdg/yarp/config.toml", "version = 1\npruning.enabled = false");
  const config = load(box, { XDG_CONFIG_HOME: join(box.home, "xdg"), XDG_DATA_HOME: "/data" });
  assert.deepEqual([config.pruning.enabled, config.archive.path], [false, "/data/yarp/tool-calls.sqlite3"]);
  assert.equal(load(box, { XDG_DATA_HOME: "" }).archive.path, box.archive);
  assert.throws(() => load(box, { XDG_DATA_HOME: "data" }), /XDG_DATA_HOME must be an absolute path/);
  assert.throws(() => load(box, { HOME: undefined }), /HOME is not set/);
});

test("a byte order mark and CRLF change nothing", (t) => {
  const box = sandbox(t);
  box.write(FILE, "\ufeffversion = 1\r\n\r\n[output]\r\ncap_bytes = 2_048\r\n");
  assert.equal(load(box).output.cap_bytes, 2048);
});

for (const [text, message] of [
  [
    "version = 1\n# cap_bytes\n[output]\ncap_bytes = 5\n# cap_bytes",
    /line 4: output.cap_bytes must be 0 or .* not 5$/,
  ],
  [
    "version = 1\n[pruning]\nenabled = true\n[archive]\nenabled = 'no'",
    /line 5: archive.enabled must be true or false/,
  ],
  ["version = 1\n[archive]\nenabled = 1\n[pruning]\nenabled = true", /line 3: archive.enabled/],
  ["version = 1\n[archive]\nexclude = [\n'exclude',\n'',\n]", /line 3: archive.exclude must be a list/],
  ["version = 1\n\noutput = { cap = 1 }", /line 3: unknown key output.cap; try output.cap_bytes/],
  ["version = 1\ncap_bytes = 2048", /line 2: unknown key cap_bytes; try output.cap_bytes$/],
  ['version = 1\n"output.cap_bytes" = 2048', /line 2: unknown key "output.cap_bytes"/],
  ["version = 1\n\n[outputs]\ncap_bytes = 2048", /line 3: unknown key outputs/],
  ["version = 1\noutput = 3", /line 2: output must be a table/],
  ["version = 1\n[output]\ncap_bytes = inf", /line 3: .* not Infinity/],
  ["version = 2", /line 1: version must be 1, not 2/],
  ["[output]\ncap_bytes = 2048", /line 1: version is missing/],
  ["version = 1\n[pruning]\nwrap = never", /line 3: .*`wrap = never`/],
  ["version = 1\n[output]\ncap_bytes = 0\ncap_bytes = 0", /line 4: .*`cap_bytes = 0`/],
  [Buffer.from("\ufeffversion = 1", "utf16le"), /utf-8/],
  ["#".repeat(70_000), /larger than 65536 bytes/],
]) {
  test(`an invalid file is refused whole: ${message.source}`, (t) => {
    const box = sandbox(t);
    const file = box.write(FILE, text);
    assert.throws(() => load(box), { kind: "config", message });
    assert.throws(
      () => load(box),
      (error) => error.message.includes(file),
    );
  });
}

test("a file that cannot be read is an error, not the defaults", (t) => {
  const box = sandbox(t);
  mkdirSync(join(box.home, FILE), { recursive: true });
  assert.throws(() => load(box), /not a regular file/);
});
