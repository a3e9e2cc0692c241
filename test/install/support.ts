import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "../support/sandbox.ts";

/** A folder name that breaks whatever does not quote it. */
export const AWKWARD = `it's a "$(tool)" #1 %20`;

/** The built package at another place in the sandbox, with a function that runs its `yarp`. */
export function copyOfYarp(box, name) {
  const root = join(box.home, name);
  for (const part of ["dist", "skills", "package.json"]) {
    cpSync(join(ROOT, part), join(root, part), { recursive: true, filter: (file) => !file.endsWith(".map") });
  }
  const options = { env: box.env, cwd: box.project, encoding: "utf8" };
  return {
    root,
    yarp: (args) => spawnSync(process.execPath, [join(root, "dist/bin/yarp"), ...args], options),
  };
}

/** The text of every file below a folder, by its relative path. */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}
