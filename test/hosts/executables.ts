// The hosts' own builds for this platform. They are used in place, so that no install script has to run.
import { existsSync } from "node:fs";
import { join } from "node:path";

const { platform, arch } = process;
const installed = (...paths) =>
  paths.map((path) => join(import.meta.dirname, "node_modules", path)).find(existsSync);

export const CLAUDE = installed(`@anthropic-ai/claude-code-${platform}-${arch}/claude`);
export const OPENCODE = installed(
  `opencode-${platform}-${arch}-baseline/bin/opencode`,
  `opencode-${platform}-${arch}/bin/opencode`,
);
export const BUN = installed(`@oven/bun-${platform}-${arch === "arm64" ? "aarch64" : arch}/bin/bun`);
