import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, copyOfYarp } from "../install/support.ts";
import { bash, runPi } from "../support/pi.ts";
import { sandbox } from "../support/sandbox.ts";
import { refIn } from "../support/scripted-model.ts";
import { assertShortened, succeeded } from "./checks.ts";

test("Pi loads YARP and its skill after 'yarp install', and neither after 'yarp uninstall'", async (t) => {
  const box = sandbox(t);
  const { yarp } = copyOfYarp(box, AWKWARD);
  const offersSkill = ({ requests }) => JSON.stringify(requests[0]).includes("that YARP left out");

  succeeded(yarp(["install", "pi"]));
  const search = (calls) => bash(`yarp search ${refIn(calls[0].received)} '^777$'`);
  const installed = await runPi(box, [bash("seq 100000"), search], { extensions: [] });
  assertShortened(installed.calls[0]);
  assert.match(installed.calls[1].received, /777:777/);
  assert.equal(offersSkill(installed), true);

  succeeded(yarp(["uninstall", "pi"]));
  const removed = await runPi(box, [bash("seq 100000")], { extensions: [] });
  assert.equal(refIn(removed.calls[0].received), undefined);
  assert.equal(offersSkill(removed), false);
});
