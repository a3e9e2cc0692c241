import assert from "node:assert/strict";
import { bash, runPi } from "../support/pi.ts";
import { refIn } from "../support/scripted-model.ts";

/** In the real Pi, a long output arrives capped, and the model gets back a line that Pi itself had cut. */
export async function assertMainJob(box, options) {
  const { exit, stderr, calls } = await runPi(
    box,
    [bash("seq 1 100000"), ([long]) => bash(`yarp search ${refIn(long.received)} '^777$'`)],
    options,
  );
  assert.deepEqual([exit, stderr], [0, ""]);
  const [long, found] = calls.map((call) => call.received);
  assert.ok(Buffer.byteLength(long) <= 5120, `the model got ${Buffer.byteLength(long)} bytes`);
  assert.match(found, /:777:777$/m);
  assert.doesNotMatch(found, /Warning/);
}
