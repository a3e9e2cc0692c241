/** What installing is for every host: entries in its settings, and a skill folder that is ours alone. */
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { YarpError } from "../../domain/errors.ts";
import { fieldsOf } from "../../domain/fields.ts";
import type { Environment, Installation } from "../../ports/environment.ts";
import type { FileChange, HostSetup } from "../../ports/host-setup.ts";
import { baseFolder } from "../config/places.ts";
import { attempt } from "../fs/attempt.ts";
import type { SettingsFile } from "./settings-file.ts";
import { readSkill, readText } from "./text-files.ts";

/** Whether a folder is, or was when it was installed from, a copy of YARP. */
export type IsYarp = (root: string) => boolean;

export interface HostLayout extends Pick<HostSetup, "name" | "advice" | "obstacle" | "forgetSessions"> {
  folder(): string;
  /** The settings, edited to load this copy of YARP and no other, or none at all. */
  settings(copy: Installation | undefined, isYarp: IsYarp): SettingsFile[];
  /** What goes into the skill's folder. */
  files?(copy: Installation, skill: Map<string, string>): Map<string, string>;
}

/** Says what was installed and from where, so that entries are still known as ours after YARP has moved. */
const RECEIPT = ".installed.json";

/** A host's own folder: the one that `variable` names, or its usual place below the home. */
export function hostFolder(
  { variables, workingDirectory }: Environment,
  variable: string,
  usual: () => string,
): string {
  const named = variables[variable];
  return named ? resolve(workingDirectory, withHome(named, variables)) : usual();
}

export function belowHome(path: string, variables: Environment["variables"]): string {
  return join(baseFolder(variables, "HOME", ""), path);
}

export function withHome(path: string, variables: Environment["variables"]): string {
  return /^~(\/|$)/.test(path) ? belowHome(path.slice(1), variables) : path;
}

/** The path of a file that the build makes. */
export function built({ root }: Installation, name: string): string {
  const path = join(root, "dist", name);
  if (existsSync(path)) return path;
  throw new YarpError("io", `${path} is missing; install YARP again`);
}

export function setupOf(layout: HostLayout, installation: Installation): HostSetup {
  const skillFolder = (): string => join(layout.folder(), "skills/yarp");
  return {
    name: layout.name,
    advice: layout.advice,
    obstacle: () => layout.obstacle(),
    forgetSessions: () => layout.forgetSessions?.(),
    isPresent: () => existsSync(layout.folder()),
    changesTo: (state) => changes(layout, skillFolder(), state === "installed" ? installation : undefined),
    drift() {
      const { node } = jsonIn(join(skillFolder(), RECEIPT));
      const isKept = typeof node === "string" && existsSync(node);
      return changes(layout, skillFolder(), isKept ? { ...installation, node } : installation);
    },
  };
}

function changes(layout: HostLayout, skillFolder: string, copy: Installation | undefined): FileChange[] {
  const receipt = jsonIn(join(skillFolder, RECEIPT));
  const isYarp: IsYarp = (root) =>
    root === copy?.root || root === receipt.root || jsonIn(join(root, "package.json")).name === "yarp";
  const settings = layout.settings(copy, isYarp).map((file) => file.change());

  const listed: unknown[] = Array.isArray(receipt.files) ? [...(receipt.files as unknown[]), RECEIPT] : [];
  const earlier = listed.filter((name) => typeof name === "string").filter((name) => !name.includes(".."));
  const wanted = copy ? filesOf(layout, copy, skillFolder) : new Map<string, string>();
  const own = [...new Set([...wanted.keys(), ...earlier])].flatMap((name) =>
    changesOfFile(join(skillFolder, name), wanted.get(name), earlier.includes(name) || name === RECEIPT),
  );
  return (copy ? [...own, ...settings] : [...settings, ...own]).filter(
    ({ before, after }) => before !== after,
  );
}

/** A file that someone else wrote is set aside while ours is in its place. */
function changesOfFile(path: string, after: string | undefined, isOurs: boolean): FileChange[] {
  const before = readText(path);
  const aside = { path: `${path}.replaced`, before: readText(`${path}.replaced`) };
  if (after === undefined)
    return [
      { path, before, after: aside.before },
      { ...aside, after },
    ];
  const isTheirs = !isOurs && before !== undefined && before !== after;
  return [...(isTheirs ? [{ ...aside, after: before }] : []), { path, before, after }];
}

function filesOf(layout: HostLayout, copy: Installation, skillFolder: string): Map<string, string> {
  const source = join(copy.root, "skills/yarp");
  if (attempt(() => realpathSync(skillFolder)) === realpathSync(source)) {
    throw new YarpError(
      "data",
      `${skillFolder} is a link to YARP's own skill; remove the link, and a copy is installed`,
    );
  }
  const skill = new Map(readSkill(source).files);
  const files = layout.files?.(copy, skill) ?? skill;
  const receipt = { root: copy.root, node: copy.node, files: [...files.keys()] };
  if (files.size === 0) return files;
  return new Map([[RECEIPT, `${JSON.stringify(receipt)}\n`], ...files]);
}

function jsonIn(path: string): ReturnType<typeof fieldsOf> {
  return fieldsOf(attempt((): unknown => JSON.parse(readText(path) ?? "")));
}
