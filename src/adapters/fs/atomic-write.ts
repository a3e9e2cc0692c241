import {
  closeSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, YarpError } from "../../domain/errors.ts";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/**
 * Replaces a file whole or not at all, and durably. A symbolic link stays and its target is replaced.
 * The file gets `mode`, else keeps its own, else is private, as are the folders made for it.
 */
export function writeFileAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() === false) throw new Error("it is not a regular file");
    replace(linkTarget(path), content, mode ?? (existing ? existing.mode & 0o777 : PRIVATE_FILE));
  } catch (error) {
    throw new YarpError("io", `cannot write ${path}: ${messageOf(error)}`, { cause: error });
  }
}

// Unlike `realpath`, this also follows a link whose target does not exist yet.
function linkTarget(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

function replace(path: string, content: string | Uint8Array, mode: number): void {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const draft = join(folder, `.${basename(path)}.${Math.random().toString(36).slice(2)}.tmp`);
  try {
    withSynced(openSync(draft, "wx", PRIVATE_FILE), (descriptor) => {
      writeFileSync(descriptor, content);
      fchmodSync(descriptor, mode);
    });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  withSynced(openSync(folder, "r"));
}

function withSynced(descriptor: number, change?: (descriptor: number) => void): void {
  try {
    change?.(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
