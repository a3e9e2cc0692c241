import { readdirSync, readFileSync, rmdirSync, statSync, unlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { codeOf, messageOf, YarpError } from "../../domain/errors.ts";
import type { TextFiles } from "../../ports/host-setup.ts";
import type { Skill } from "../../ports/skills.ts";
import { writeFileAtomically } from "../fs/atomic-write.ts";
import { attempt } from "../fs/attempt.ts";

export function readText(path: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    if (error instanceof TypeError)
      throw new YarpError("data", `${path} is not UTF-8 text, so it is left alone`);
    throw new YarpError("io", `cannot read ${path}: ${messageOf(error)}`);
  }
}

export const localTextFiles: TextFiles = {
  read: readText,
  write(path, text) {
    // A rename would replace it all the same.
    const mode = attempt(() => statSync(path).mode);
    if (mode !== undefined && (mode & 0o222) === 0) {
      throw new YarpError(
        "io",
        `${path} is read-only; make it writable, or make by hand the changes that --dry-run shows`,
      );
    }
    writeFileAtomically(path, text);
  },
  remove(path) {
    unlinkSync(path);
    // An empty folder of ours goes too, or the host would take it for a broken skill.
    for (let folder = dirname(path); /\/skills\/yarp(\/|$)/.test(folder); folder = dirname(folder)) {
      attempt(() => rmdirSync(folder));
    }
  },
};

export function readSkill(folder: string): Skill {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .toSorted();
  const files = new Map(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
  return { name: basename(folder), files };
}
