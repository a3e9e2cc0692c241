import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import type { Installation } from "../../ports/environment.ts";

export function installationAt(root: string): Installation {
  return {
    version: manifest.version,
    root,
    executable: join(root, manifest.bin.yarp),
    shellFolder: join(root, "dist/shell"),
    node: nodeExecutable(),
  };
}

function nodeExecutable(): string {
  const { Bun } = globalThis as { Bun?: { which(name: string): string | null } };
  // Under Bun, `execPath` is the host's own executable.
  return Bun === undefined ? process.execPath : (Bun.which("node") ?? "node");
}
