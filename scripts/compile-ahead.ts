// usage: node [V8 FLAGS] scripts/compile-ahead.ts BUNDLE...
// A process of its own, as V8 takes bytecode only under the flags that it was made with.
import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { BUILT_CODE, saveCode, sourceAt } from "../bin/code-cache.ts";

for (const bundle of process.argv.slice(2)) {
  const folder = join(dirname(bundle), BUILT_CODE);
  saveCode(sourceAt(bundle), folder);
  // An installation serves every user.
  chmodSync(folder, 0o755);
}
