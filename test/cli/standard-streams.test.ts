import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/sandbox.ts";

const ADAPTER = JSON.stringify(join(ROOT, "src/adapters/process/standard-streams.ts"));

for (const [kind, setUp] of Object.entries({ blocking: "", "non-blocking": "process.stdin;" })) {
  test(`all of a ${kind} stdin is read, across a pause`, () => {
    // The second piece is sent only once the first has come back.
    const echo = `import { standardStreams } from ${ADAPTER}; ${setUp}
      const { stdin, stdout } = standardStreams();
      for await (const chunk of stdin()) stdout.write(chunk);`;
    const script = `out=$(mktemp); { printf one; until [ -s "$out" ]; do sleep 0.01; done; seq 50000; } |
      "$0" --no-warnings --input-type=module -e "$1" >"$out"; cat "$out"; rm "$out"`;
    const { stdout } = spawnSync("sh", ["-c", script, process.execPath, echo], { encoding: "utf8" });
    assert.equal(stdout, `one${Array.from({ length: 50_000 }, (_, at) => `${at + 1}\n`).join("")}`);
  });
}
