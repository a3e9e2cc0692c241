import assert from "node:assert/strict";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { inProcess } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

function configured(t, text) {
  const box = sandbox(t);
  const file = join(box.home, ".config/yarp/config.toml");
  if (text !== undefined) box.write(".config/yarp/config.toml", text);
  const config = (name, ...args) => inProcess(box, `config ${name}`, args);
  return { box, file, config, text: () => readFileSync(file, "utf8") };
}

test("the built command sets a value that the next process reads", (t) => {
  const { box, file, text } = configured(t);
  assert.equal(box.yarp(["config", "set", "output.cap_bytes", "8192"]).stdout, "output.cap_bytes = 8192\n");
  assert.equal(text(), "version = 1\n\n[output]\ncap_bytes = 8192\n");
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.equal(JSON.parse(box.yarp(["config", "show", "--json"]).stdout).output.cap_bytes, 8192);
});

test("init writes a valid file and never overwrites", async (t) => {
  const { config, file, text } = configured(t);
  assert.equal((await config("path")).stdout, `${file}\n`);
  assert.equal((await config("init")).stdout, `created ${file}\n`);
  assert.equal((await config("check")).stdout, "configuration: ok\n");
  await config("set", "pruning.wrap", "never");
  assert.equal((await config("init")).status, 64);
  assert.match(text(), /^wrap = "never"$/m);
});

test("what show prints is a configuration that means the same", async (t) => {
  const { box, config } = configured(t, "version = 1\narchive.exclude = ['a\"b']\narchive.path = 'x.db'");
  const before = await config("show", "--json");
  box.write(".config/yarp/config.toml", (await config("show")).stdout);
  assert.deepEqual(await config("show", "--json"), before);
});

test("what get prints can be set again", async (t) => {
  const { config } = configured(t);
  const items = ["kubectl get secret", "-x", "it's \\ *.pem"];
  await config("set", "archive.exclude", ...items);
  const { stdout } = await config("get", "archive.exclude");
  assert.deepEqual(JSON.parse(stdout), items);
  assert.equal((await config("set", "pruning.exclude", stdout.trim())).stdout, `pruning.exclude = ${stdout}`);
  assert.equal((await config("get", "pruning.wrap")).stdout, "auto\n");
});

for (const ending of ["\n", "\r\n"]) {
  test(`set and unset keep comments and ${JSON.stringify(ending)}`, async (t) => {
    const lines = (...middle) =>
      ["# mine", "version = 1", "[output]", "# above", ...middle, "# below", ""].join(ending);
    const { config, text } = configured(t, lines("cap_bytes = 2048 # beside"));
    await config("set", "output.cap_bytes", "4096");
    assert.equal(text(), lines("cap_bytes = 4096 # beside"));
    assert.equal((await config("unset", "output.cap_bytes")).stdout, "output.cap_bytes = 5120\n");
    assert.equal(text(), lines("# beside"));
    await config("set", "archive.keep_days", "30");
    assert.deepEqual([...new Set(text().match(/\r?\n/g))], [ending]);
  });
}

for (const form of [
  "archive.exclude = ['a']",
  "archive = { exclude = ['a'] }",
  "[archive]\nexclude = [\n  'a',\n]",
]) {
  test(`set and unset change a key written as ${JSON.stringify(form)}`, async (t) => {
    const { config } = configured(t, `version = 1\n${form}\n`);
    assert.equal((await config("set", "archive.enabled", "false")).stdout, "archive.enabled = false\n");
    assert.equal((await config("set", "archive.exclude", "b")).stdout, 'archive.exclude = ["b"]\n');
    assert.equal((await config("unset", "archive.exclude")).stdout, "archive.exclude = []\n");
    assert.equal((await config("get", "archive.enabled")).stdout, "false\n");
  });
}

test("a bad key or value is refused and writes nothing", async (t) => {
  const { config, file } = configured(t);
  for (const [args, message] of [
    [["set", "output.cap_bytes", "1023"], /must be 0 or a whole number from 1024/],
    [["set", "output.cap_bytes", "-1"], /not -1/],
    [["set", "output.cap_bytes", "2048", "4096"], /must be 0 or/],
    [["set", "archive.enabled", "yes"], /must be true or false/],
    [["set", "archive.exclude", ""], /none of them blank/],
    [["set", "rules.packs", "missing.yrp"], /rules.packs: .*missing.yrp/],
    [["set", "__proto__.x", "1"], /unknown key/],
    [["get", "cap_bytes"], /try output.cap_bytes/],
    [["unset", "output"], /unknown key/],
    [["unset", "version"], /cannot be unset/],
  ]) {
    const { status, stdout, stderr } = await config(...args);
    assert.deepEqual([status, stdout], [64, ""]);
    assert.match(stderr, message);
  }
  assert.equal((await config("unset", "archive.enabled")).status, 0);
  assert.equal(existsSync(file), false);
});

test("check lists every fault, and set and unset mend them one by one", async (t) => {
  const broken = "version = 1\n[output]\ncap_bytes = 5\ntypo = 1\n[rules]\npacks = ['gone.yrp']\n";
  const { config, text } = configured(t, broken);
  const { status, stderr } = await config("check");
  assert.deepEqual([status, stderr.match(/line \d/g)], [64, ["line 3", "line 4", "line 6"]]);
  assert.equal((await config("show")).stdout, "");
  assert.equal((await config("set", "archive.enabled", "false")).status, 64);
  assert.equal(text(), broken);
  assert.match((await config("set", "output.cap_bytes", "2048")).stderr, /a fault remains: .*line 4/);
  assert.match((await config("unset", "rules.packs")).stderr, /a fault remains: .*line 4/);
  assert.equal((await config("unset", "output.typo")).stdout, "removed output.typo\n");
  assert.equal((await config("get", "output.cap_bytes")).stdout, "2048\n");
});

test("a linked file is changed where it lies and keeps its mode", async (t) => {
  const { box, config, file } = configured(t);
  const target = box.write("dotfiles/yarp.toml", "version = 1\n");
  chmodSync(target, 0o644);
  mkdirSync(dirname(file), { recursive: true });
  symlinkSync("../../dotfiles/yarp.toml", file);
  await config("set", "pruning.enabled", "false");
  assert.ok(lstatSync(file).isSymbolicLink());
  assert.match(readFileSync(target, "utf8"), /enabled = false/);
  assert.equal(statSync(target).mode & 0o777, 0o644);
  assert.deepEqual(readdirSync(dirname(target)), ["yarp.toml"]);
});
