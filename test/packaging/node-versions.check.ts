// The built package under each supported Node, and under one that is too old. They come from conda-forge.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox, YARP } from "../support/sandbox.ts";
import { assertMainJob } from "./main-job.ts";

function folderOfNode(version) {
  const prefix = join(ROOT, "node_modules/.cache/node", version);
  if (!existsSync(join(prefix, "bin/node"))) {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    execFileSync("micromamba", [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      ...channel,
      `nodejs=${version}`,
    ]);
  }
  return join(prefix, "bin");
}

const pathWith = (version) => ({ PATH: `${folderOfNode(version)}:/usr/bin:/bin` });
const yarp = (box, env, args) => spawnSync(YARP, args, { env: { ...box.env, ...env }, encoding: "utf8" });

for (const version of ["22.19", "24", "26"]) {
  test(`Node ${version} does the main job, and no command prints a warning`, async (t) => {
    const box = sandbox(t);
    const env = pathWith(version);
    await assertMainJob(box, { env });
    const [ref] = /yr_\w+/.exec(yarp(box, env, ["run", "--", "seq", "1", "100000"]).stdout);
    for (const [args, expected] of [
      [["read", ref, "stdout", "777:777"], /^777\n$/],
      [["history"], /seq 1 100000/],
      [["archive", "forget", ref], /./],
      [["archive", "verify"], /archive: ok/],
    ]) {
      const { status, stdout, stderr } = yarp(box, env, args);
      assert.deepEqual([status, stderr], [0, ""], args.join(" "));
      assert.match(stdout, expected);
    }
  });
}

test("an older Node is told what YARP needs", (t) => {
  const { status, stdout, stderr } = yarp(sandbox(t), pathWith("20"), ["--help"]);
  assert.deepEqual([status, stdout], [69, ""]);
  assert.match(stderr, /^yarp: needs Node 22\.19 or newer, but .* is Node 20\.\d+\.\d+\n$/);
});
