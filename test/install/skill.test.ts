import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { inProcess } from "../support/in-process.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { filesIn } from "./support.ts";

const SKILLS = filesIn(join(ROOT, "skills"));

test("yarp --skill export writes a tar of the skill's folder", (t) => {
  const box = sandbox(t);
  const { stdout } = box.yarp(["--skill", "export", "yarp"], { encoding: "buffer" });
  execFileSync("tar", ["-x", "-f", "-", "-C", box.project], { input: stdout });
  assert.deepEqual(filesIn(box.project), SKILLS);
});

test("list names the skill, and show prints it", async (t) => {
  const skill = (...args) => inProcess(sandbox(t), "skill", args);
  assert.match((await skill("list")).stdout, /^yarp\t\w.+\n$/);
  assert.equal(JSON.parse((await skill("list", "--json")).stdout).skills[0].id, "yarp");
  assert.equal((await skill("show", "yarp")).stdout, SKILLS["yarp/SKILL.md"]);
  for (const args of [["show", "../other"], ["run"], ["show", "--json"]])
    assert.equal((await skill(...args)).status, 64);
});
