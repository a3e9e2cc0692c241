import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Environment } from "../../ports/environment.ts";
import { baseFolder } from "../config/places.ts";
import { attempt } from "../fs/attempt.ts";
import { SettingsFile } from "./settings-file.ts";
import { built, hostFolder, type HostLayout } from "./setup.ts";

/** OpenCode merges these in order, and a later `plugin` list replaces an earlier one. */
const NAMES = ["config.json", "opencode.json", "opencode.jsonc"];
const PLUGIN = "/dist/opencode.js";

export function openCode(environment: Environment): HostLayout {
  const usual = (): string =>
    join(baseFolder(environment.variables, "XDG_CONFIG_HOME", ".config"), "opencode");
  const folder = (): string => hostFolder(environment, "OPENCODE_CONFIG_DIR", usual);
  return {
    name: "opencode",
    folder,
    advice: [
      "It takes effect when OpenCode next starts. No permission was granted: if your rules ask before bash commands,",
      'add "yarp search *": "allow" and "yarp read *": "allow" at the end of permission.bash.',
    ],
    obstacle: () => undefined,
    settings(copy, isYarp) {
      const isOurs = (entry: unknown): boolean => {
        const [source] = [entry].flat().map((part) => (typeof part === "string" ? part : ""));
        const path = attempt(() => fileURLToPath(source ?? "")) ?? resolve(folder(), source ?? "");
        return path.endsWith(PLUGIN) && isYarp(path.slice(0, -PLUGIN.length));
      };
      const files = NAMES.map((name) => new SettingsFile(join(folder(), name)));
      const target =
        files.findLast((file) => file.value(["plugin"]) !== undefined) ??
        files.slice(1).findLast((file) => file.exists) ??
        files[1];
      const wanted = copy ? [[pathToFileURL(built(copy, "opencode.js")).href, { node: copy.node }]] : [];
      // A summary may quote what OpenCode had cut, so a plugin that hides secrets must come after it.
      for (const file of files) file.setEntries(["plugin"], isOurs, file === target ? wanted : [], "first");
      return files;
    },
  };
}
