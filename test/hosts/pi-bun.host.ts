import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertShortened, fakeCargo, numbers, WITH_NEIGHBOURS } from "../pi/support.ts";
import { archivedCalls } from "../support/archived-calls.ts";
import { bash, runPi } from "../support/pi.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { refIn } from "../support/scripted-model.ts";
import { BUN } from "./executables.ts";

const PACKAGE = join(ROOT, "node_modules/@earendil-works/pi-coding-agent");

/** Builds Pi's single executable from its npm package, as Pi's own `build:binary` does. */
function compilePi(box) {
  const folder = join(box.home, "pi");
  cpSync(join(PACKAGE, "package.json"), join(folder, "package.json"));
  cpSync(join(PACKAGE, "dist/modes/interactive/theme"), join(folder, "theme"), { recursive: true });
  const flags = [
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-dotenv",
    "--compile-autoload-package-json",
  ];
  const entry = join(PACKAGE, "dist/bun/cli.js");
  execFileSync(BUN, ["build", "--compile", ...flags, entry, "--outfile", "pi"], {
    cwd: folder,
    env: box.env,
  });
  return join(folder, "pi");
}

test("under Pi's Bun executable, calls are archived, shortened, wrapped and recovered", async (t) => {
  const box = sandbox(t);
  fakeCargo(box);
  box.configure('[pruning]\nwrap = "always"');
  const turns = [
    { id: "seq", ...bash("seq 1 100000") },
    (calls) => bash(`yarp search ${refIn(calls[0].received)} '^777$'`),
    { id: "killed", ...bash("cargo test killed") },
    { id: "unfinishable", ...bash("cargo test") },
  ];
  const run = await runPi(box, turns, { pi: compilePi(box), extensions: WITH_NEIGHBOURS });
  const [seq, search, killed, restored] = run.calls.map(({ received }) => received);
  assert.equal(run.exit, 0, run.stderr);
  assertShortened(seq);
  assert.match(search, /^source_output:777:777$/m);
  assert.match(killed, /case_100[^]*Command exited with code 137$/);
  assert.match(restored, /case_50 \.\.\. ok/);
  assert.match(run.stderr, /^yarp: results stay unshortened[^\n]*\n$/);
  assert.equal(archivedCalls(box).seq.text("source_output/before"), numbers(1, 100000));
});
