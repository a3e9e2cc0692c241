import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import type { Installation } from "../../ports/environment.ts";

export function installationAt(root: string): Installation {
  return {
    version: manifest.version,
    root,
    executable: join(root, manifest.bin.yarp),
    shellFolder: join(root, "dist/shell"),
    // Under Bun, `execPath` is the host's own executable.
    node: process.versions.bun === undefined ? process.execPath : "node",
  };
}
