import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { fieldsOf } from "../../domain/fields.ts";
import type { Environment, Installation } from "../../ports/environment.ts";
import { attempt } from "../fs/attempt.ts";
import { SettingsFile } from "./settings-file.ts";
import { belowHome, built, hostFolder, type HostLayout, withHome } from "./setup.ts";

const EXTENSION = "/dist/pi.js";
const REMOTE = /^(?:npm:|git:|git@|https?:\/\/|ssh:\/\/)/;
const REMOTE_YARP = /[:/]yarp(?:\.git)?(?:[@#].*)?$/;

function sourceOf(entry: unknown): string {
  const source = typeof entry === "string" ? entry : fieldsOf(entry).source;
  return typeof source === "string" ? source : "";
}

export function pi(environment: Environment): HostLayout {
  const { variables } = environment;
  const folder = (): string =>
    hostFolder(environment, "PI_CODING_AGENT_DIR", () => belowHome(".pi/agent", variables));
  const open = (): SettingsFile => new SettingsFile(join(folder(), "settings.json"));
  const pathOf = (entry: unknown): string => resolve(folder(), withHome(sourceOf(entry), variables));

  /** Whether a package, as `pi install` lists it, is this very copy. It then brings extension and skill itself. */
  function isCopy(entry: unknown, { root }: Installation): boolean {
    const real = (path: string): string | undefined => attempt(() => realpathSync(path));
    const source = sourceOf(entry);
    if (!REMOTE.test(source)) return real(pathOf(entry)) === root;
    return REMOTE_YARP.test(source) && root.startsWith(`${real(folder())}/`);
  }

  return {
    name: "pi",
    folder,
    advice: ["It takes effect in the next session, or after /reload. Pi has no permission rules to change."],
    obstacle: () => open().notPlainJson(),
    settings(copy, isYarp) {
      const file = open();
      const isPackage = (entry: unknown): boolean =>
        REMOTE.test(sourceOf(entry)) ? REMOTE_YARP.test(sourceOf(entry)) : isYarp(pathOf(entry));
      const isExtension = (entry: unknown): boolean =>
        pathOf(entry).endsWith(EXTENSION) && isYarp(pathOf(entry).slice(0, -EXTENSION.length));
      const kept = file.list(["packages"]).filter((entry) => copy && isCopy(entry, copy));
      // Two copies would shorten each other's results.
      file.setEntries(["packages"], isPackage, kept);
      file.setEntries(["extensions"], isExtension, copy && kept.length === 0 ? [built(copy, "pi.js")] : []);
      return [file];
    },
    files: (copy, skill) =>
      open()
        .list(["packages"])
        .some((entry) => isCopy(entry, copy))
        ? new Map<string, string>()
        : skill,
  };
}
