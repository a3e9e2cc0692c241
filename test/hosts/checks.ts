import assert from "node:assert/strict";

export const CAP = 5120;

/** A test run whose one failure lies far from both ends, and past all that Claude Code keeps of a failure. */
export const FAILING_RUN = [
  `seq -f 'test case_%g ... ok' 3000`,
  `echo 'error: expected 41 to equal 42 at src/sum.rs:7:3'`,
  `seq -f 'test case_%g ... ok' 3001 4000`,
  `echo 'test result: FAILED. 4000 passed; 1 failed'`,
].join("; ");

export function assertShortened({ received }) {
  assert.match(received, /ref=yr_[0-9a-f]{32}/);
  assert.ok(Buffer.byteLength(received) <= CAP, `${Buffer.byteLength(received)} bytes`);
}

/** A command of the marker, as printed. */
export const commandIn = ({ received }) => /yarp read yr_\w+ \w+ \d+:\d+/.exec(received)?.[0];

export const byLabel = (calls, label) => calls.find((call) => call.label === label);

export function succeeded({ status, stderr }) {
  assert.equal(status, 0, stderr);
}
