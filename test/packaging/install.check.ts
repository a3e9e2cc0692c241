// Each way to install, outside the checkout. These need the npm registry, and install what is committed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { before, test } from "node:test";
import { PI } from "../support/pi.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { assertMainJob } from "./main-job.ts";

const REGISTRY_SETTINGS = /^(npm_config_(registry|cafile)|(https?|no)_proxy|node_extra_ca_certs)$/i;
const npmEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTINGS.test(name))),
  npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
  npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
  PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
};

function run(box, program, args, cwd = box.project) {
  const env = { ...box.env, ...npmEnv, PI_SKIP_VERSION_CHECK: "1" };
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

let repository;
let tarball;

before((t) => {
  const box = sandbox(t);
  repository = join(box.home, "yarp");
  run(box, "git", ["clone", "--quiet", ROOT, repository]);
  run(box, "npm", ["ci", "--omit=dev", "--ignore-scripts"], repository);
  tarball = join(repository, run(box, "npm", ["pack", "--silent"], repository).trim().split("\n").at(-1));
});

for (const [name, source] of [
  ["the tarball", () => tarball],
  ["a git URL", () => `git+file://${repository}`],
]) {
  test(`npm install -g of ${name}, then yarp install pi, does the main job`, async (t) => {
    const box = sandbox(t);
    const prefix = join(box.home, "global packages");
    run(box, "npm", ["install", "--global", "--prefix", prefix, source()]);
    run(box, join(prefix, "bin/yarp"), ["install", "pi"]);
    await assertMainJob(box, { extensions: [] });
    assert.match(run(box, join(prefix, "bin/yarp"), ["archive", "verify"]), /archive: ok/);
    assert.match(run(box, join(prefix, "bin/yarp"), ["--skill", "show", "yarp"]), /yarp search/);
  });
}

test("pi install of the tarball does the main job", async (t) => {
  const box = sandbox(t);
  run(box, PI, ["install", `npm:yarp@file:${tarball}`]);
  await assertMainJob(box, { extensions: [] });
});

test("pi install of a git URL builds without devDependencies and does the main job", async (t) => {
  const box = sandbox(t);
  // Pi takes only a URL with a host, which git then maps to the local repository.
  const url = "https://git.invalid/team/yarp";
  box.write(".gitconfig", `[url "file://${repository}"]\n\tinsteadOf = ${url}\n`);
  run(box, PI, ["install", url]);
  const clone = join(box.home, ".pi/agent/git/git.invalid/team/yarp");
  assert.deepEqual(
    ["dist/pi.js", "node_modules/typescript"].map((path) => existsSync(join(clone, path))),
    [true, false],
  );
  await assertMainJob(box, { extensions: [] });
});
