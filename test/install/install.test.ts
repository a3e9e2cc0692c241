import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bringTo } from "../../src/domain/install/apply.ts";
import { inProcess } from "../support/in-process.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { AWKWARD, copyOfYarp, filesIn } from "./support.ts";

const OTHER_HOOK = { matcher: "Bash", hooks: [{ type: "command", command: "audit" }] };
const HOSTS = {
  pi: [".pi/agent", "settings.json", '{\n\t"extensions": ["other.ts"],\n\t"theme": "dark"\n}'],
  "claude-code": [
    ".claude",
    "settings.json",
    JSON.stringify({ hooks: { PostToolUse: [OTHER_HOOK] }, model: "m" }, null, 2),
  ],
  opencode: [
    ".config/opencode",
    "opencode.jsonc",
    '{\r\n  // Mine.\r\n  "plugin": [\r\n    "other", // Why.\r\n  ],\r\n}\r\n',
  ],
};
const json = (path) => JSON.parse(readFileSync(path, "utf8"));

async function succeed(box, command, ...args) {
  const { status, stdout, stderr } = await inProcess(box, command, args);
  assert.equal(status, 0, stderr);
  return stdout;
}

for (const [host, [folder, name, text]] of Object.entries(HOSTS)) {
  test(`${host}: installing is repeatable, grants nothing, and is undone to the byte`, async (t) => {
    const box = sandbox(t);
    const settings = box.write(join(folder, name), text);
    const state = () => filesIn(join(box.home, folder));

    assert.match(await succeed(box, "install", host, "--dry-run"), /would update .*\n {2}\+ /);
    assert.deepEqual(state(), { [name]: text });
    assert.match(await succeed(box, "install", host), /now installed/);
    const installed = state();
    assert.equal(installed["skills/yarp/SKILL.md"], readFileSync(join(ROOT, "skills/yarp/SKILL.md"), "utf8"));
    assert.doesNotMatch(readFileSync(settings, "utf8"), /permission|allow/);
    assert.match(await succeed(box, "install", host), /^YARP is already installed/);
    assert.match(await succeed(box, "uninstall", host, "--dry-run"), /would remove .*SKILL.md/);
    assert.deepEqual(state(), installed);

    await succeed(box, "uninstall", host);
    assert.deepEqual(state(), { [name]: text });
    assert.equal(existsSync(join(box.home, folder, "skills/yarp")), false);
    assert.match(await succeed(box, "uninstall", host), /not installed/);
  });

  test(`${host}: settings that do not parse are left alone`, async (t) => {
    const box = sandbox(t);
    for (const [content, cause] of [
      [text.slice(0, -4), /line \d+: /],
      [Buffer.from(`\uFEFF${text}`, "utf16le"), /not UTF-8/],
    ]) {
      const settings = box.write(join(folder, name), content);
      for (const command of ["install", "uninstall"]) {
        const { status, stdout, stderr } = await inProcess(box, command, [host]);
        assert.deepEqual([status, stdout], [65, ""]);
        assert.match(stderr, cause);
      }
      assert.deepEqual(readFileSync(settings), Buffer.from(content));
      assert.deepEqual(Object.keys(filesIn(join(box.home, folder))), [name]);
    }
  });
}

test("a comment or trailing comma that makes the host ignore the file stops an install, but not an uninstall", async (t) => {
  for (const host of ["pi", "claude-code"]) {
    for (const [end, cause] of [
      ["\n// why\n}", /the comment on line \d+ makes the host ignore/],
      [', "a": [1,]}', /the trailing comma/],
    ]) {
      const box = sandbox(t);
      const [folder, name, text] = HOSTS[host];
      const withFlaw = (settings) => settings.replace(/\s*}$/, end);
      const path = box.write(join(folder, name), text);
      await succeed(box, "install", host);
      box.write(join(folder, name), withFlaw(readFileSync(path, "utf8")));
      assert.match((await inProcess(box, "install", [host])).stderr, cause);
      await succeed(box, "uninstall", host);
      assert.equal(readFileSync(path, "utf8"), withFlaw(text));
    }
  }
});

test("read-only settings are left alone", async (t) => {
  const box = sandbox(t);
  chmodSync(box.write(".claude/settings.json", "{}"), 0o444);
  assert.match((await inProcess(box, "install", ["claude-code"])).stderr, /settings.json is read-only/);
  assert.deepEqual(filesIn(join(box.home, ".claude")), { "settings.json": "{}" });
});

test("each host's own variable moves its folder", async (t) => {
  const box = sandbox(t);
  Object.assign(box.env, {
    PI_CODING_AGENT_DIR: "~/p",
    CLAUDE_CONFIG_DIR: join(box.home, "c"),
    XDG_CONFIG_HOME: join(box.home, "x"),
  });
  for (const host of Object.keys(HOSTS)) await succeed(box, "install", host);
  box.env.OPENCODE_CONFIG_DIR = join(box.home, "o");
  await succeed(box, "install", "opencode");
  assert.deepEqual(
    Object.keys(filesIn(box.home))
      .filter((path) => !path.includes("skills"))
      .toSorted(),
    ["c/settings.json", "o/opencode.json", "p/settings.json", "x/opencode/opencode.json"],
  );
});

test("field report: installing over an older hook replaces it, keeps its neighbours, and leaves a hook that runs", (t) => {
  const box = sandbox(t);
  const shared = { hooks: [{ type: "command", command: "yarp hook claude-code" }, ...OTHER_HOOK.hooks] };
  const settings = box.write(".claude/settings.json", JSON.stringify({ hooks: { PostToolUse: [shared] } }));
  assert.equal(copyOfYarp(box, AWKWARD).yarp(["install", "claude-code"]).status, 0);

  const { PostToolUse, SessionStart } = json(settings).hooks;
  assert.deepEqual([PostToolUse.length, PostToolUse[0]], [2, { hooks: OTHER_HOOK.hooks }]);
  const script = box.write("shell.sh", "");
  const shell = (command, input) =>
    spawnSync("/bin/sh", ["-c", command], {
      input,
      encoding: "utf8",
      env: { ...box.env, PATH: "/usr/bin:/bin", CLAUDE_ENV_FILE: script },
    });
  assert.equal(
    shell(SessionStart[0].hooks[0].command, '{"hook_event_name":"SessionStart","session_id":"s"}').stdout,
    "",
  );
  assert.match(shell('. "$CLAUDE_ENV_FILE"; yarp read', "").stderr, /^yarp: an argument is missing/);
});

test("a copy that has moved is replaced, and another's dangling entry is not", async (t) => {
  const box = sandbox(t);
  const foreign = "/unmounted/dist/pi.js";
  box.write(".pi/agent/settings.json", JSON.stringify({ extensions: [foreign] }));
  const old = copyOfYarp(box, "old");
  for (const host of Object.keys(HOSTS)) assert.equal(old.yarp(["install", host]).status, 0);
  renameSync(old.root, join(box.home, "elsewhere"));

  for (const [host, [folder]] of Object.entries(HOSTS)) {
    await succeed(box, "install", host);
    assert.ok(!JSON.stringify(filesIn(join(box.home, folder))).includes(old.root), host);
  }
  assert.deepEqual(json(join(box.home, ".pi/agent/settings.json")).extensions, [
    foreign,
    join(ROOT, "dist/pi.js"),
  ]);
});

test("Pi's own package entry for this copy is enough, and one for another copy goes", async (t) => {
  const box = sandbox(t);
  const packages = ["git:example.com/someone/yarp@v0.2.1", "npm:yarp-themes", { source: ROOT }];
  const settings = box.write(".pi/agent/settings.json", JSON.stringify({ packages }));
  await succeed(box, "install", "pi");
  assert.deepEqual(json(settings), { packages: packages.slice(1) });
  assert.equal(existsSync(join(box.home, ".pi/agent/skills")), false);
  await succeed(box, "uninstall", "pi");
  assert.deepEqual(json(settings), { packages: ["npm:yarp-themes"] });
});

test("OpenCode's entry goes first in the plugin list that counts", async (t) => {
  const box = sandbox(t);
  const listing = box.write(".config/opencode/opencode.json", '{"plugin": ["other"]}');
  const later = box.write(".config/opencode/opencode.jsonc", "{}");
  await succeed(box, "install", "opencode");
  assert.deepEqual([json(listing).plugin.indexOf("other"), json(later)], [1, {}]);
});

test('only on_failure = "block" adds a hook before the call', async (t) => {
  const box = sandbox(t);
  for (const mode of ["continue", "block", "continue"]) {
    box.configure(`[archive]\non_failure = "${mode}"`);
    await succeed(box, "install", "claude-code");
    assert.equal("PreToolUse" in json(join(box.home, ".claude/settings.json")).hooks, mode === "block");
  }
});

test("linked settings stay linked and keep their mode, and a skill of the user's is set aside and put back", async (t) => {
  const box = sandbox(t);
  const target = box.write("dotfiles/settings.json", "");
  chmodSync(target, 0o644);
  const skill = box.write(".claude/skills/yarp/SKILL.md", "my notes");
  symlinkSync(target, join(box.home, ".claude/settings.json"));
  await succeed(box, "install", "claude-code");
  assert.ok(lstatSync(join(box.home, ".claude/settings.json")).isSymbolicLink());
  assert.deepEqual([statSync(target).mode & 0o777, "hooks" in json(target)], [0o644, true]);
  assert.equal(readFileSync(`${skill}.replaced`, "utf8"), "my notes");
  await succeed(box, "uninstall", "claude-code");
  assert.deepEqual(filesIn(join(skill, "..")), { "SKILL.md": "my notes" });
});

test("no success is reported where YARP would not run, or would write into itself", async (t) => {
  const box = sandbox(t);
  box.write(".claude/settings.json", '{"disableAllHooks": true}');
  assert.match(
    (await inProcess(box, "install", ["claude-code"])).stderr,
    /would not run YARP: disableAllHooks/,
  );
  const copy = copyOfYarp(box, "copy");
  mkdirSync(join(box.home, ".pi/agent/skills"), { recursive: true });
  symlinkSync(join(copy.root, "skills/yarp"), join(box.home, ".pi/agent/skills/yarp"));
  assert.match(copy.yarp(["install", "pi"]).stderr, /is a link to YARP's own skill/);
  assert.equal((await inProcess(box, "install", ["emacs"])).status, 64);
});

test("a write that fails, is lost or meets another writer puts every file back", () => {
  const faults = {
    "disk full": (disk, path) => assert.notEqual(path, "settings", "disk full"),
    "does not hold": (disk, path) => path === "settings",
    "changed meanwhile": (disk) => void disk.set("settings", "theirs"),
  };
  for (const [message, isLost] of Object.entries(faults)) {
    const disk = new Map([["settings", "old"]]);
    const files = {
      read: (path) => disk.get(path),
      write: (path, text) => isLost(disk, path) || disk.set(path, text),
      remove: (path) => disk.delete(path),
    };
    const changesTo = () =>
      ["skill", "settings"]
        .map((path) => ({ path, before: disk.get(path), after: "new" }))
        .filter(({ before }) => before !== "new");
    assert.throws(() => bringTo("installed", { changesTo }, files), new RegExp(message));
    assert.deepEqual([...disk], [["settings", message === "changed meanwhile" ? "theirs" : "old"]]);
  }
});
