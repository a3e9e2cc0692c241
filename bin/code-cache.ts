// V8's bytecode for whole bundles. Node's own compile cache holds only a file's top level, so with it each
// function that a call needs is still compiled at every start.
import { accessSync, constants, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Script } from "node:vm";
import { writeFileAtomically } from "../src/adapters/fs/atomic-write.ts";
import { attempt } from "../src/adapters/fs/attempt.ts";
import { isOwn } from "../src/adapters/fs/private-paths.ts";

/** Where the build leaves the code for its own Node, beside the bundles. */
export const BUILT_CODE = "code";
/** Enough for every bundle under two versions of Node, in some 30 MB. */
const MOST_USER_FILES = 32;

export interface Source {
  readonly name: string;
  readonly bytes: Buffer;
}

export const sourceAt = (path: string): Source => ({ name: basename(path), bytes: readFileSync(path) });

const entryName = ({ name, bytes }: Source): string =>
  [name, bytes.length, process.version, process.platform, process.arch].join("-");

const wrapped = ({ bytes }: Source): string =>
  `(function (exports, require, module, __dirname) {${String(bytes)}\n})`;

/**
 * A script whose value is the bundle as a function. Where the build's code does not fit this Node or its flags,
 * code is made once and kept in `userFolder`.
 */
export function compile(source: Source, builtFolder: string, userFolder: string | undefined): Script {
  const folders =
    userFolder !== undefined && isOwn(userFolder, "folder") ? [userFolder, builtFolder] : [builtFolder];
  let cachedData: Buffer | undefined;
  for (const folder of folders) cachedData ??= savedCode(source, folder);
  const script = new Script(wrapped(source), { filename: source.name, cachedData });
  if (userFolder !== undefined && script.cachedDataRejected !== false)
    attempt(() => keep(source, userFolder));
  return script;
}

// V8 checks its version and flags, but of the source only the length, and of the code nothing. A digest would
// cost more to load than the cache saves, so an entry holds the source, the code, and the code again.
function savedCode(source: Source, folder: string): Buffer | undefined {
  const entry = attempt(() => readFileSync(join(folder, entryName(source))));
  const start = source.bytes.length;
  if (!entry?.subarray(0, start).equals(source.bytes)) return undefined;
  const middle = (start + entry.length) / 2;
  const code = entry.subarray(start, middle);
  return code.equals(entry.subarray(middle)) ? code : undefined;
}

export function saveCode(source: Source, folder: string): void {
  const v8 = process.getBuiltinModule("node:v8");
  let script: Script;
  v8.setFlagsFromString("--no-lazy");
  try {
    // Under a name that it has seen, V8 would give back the script that it compiled in part.
    script = new Script(wrapped(source), { filename: `./${source.name}` });
  } finally {
    v8.setFlagsFromString("--lazy");
  }
  const code = script.createCachedData();
  writeFileAtomically(join(folder, entryName(source)), Buffer.concat([source.bytes, code, code]), 0o644);
}

function keep(source: Source, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  accessSync(folder, constants.W_OK);
  if (!isOwn(folder, "folder")) return;
  saveCode(source, folder);
  const files = readdirSync(folder).map((name) => join(folder, name));
  const newestFirst = files.toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const file of newestFirst.slice(MOST_USER_FILES)) rmSync(file, { force: true });
}
