import { hash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { codeOf } from "../../domain/errors.ts";
import type { Environment } from "../../ports/environment.ts";
import { isOwn, requireOwn } from "../fs/private-paths.ts";

/** macOS's limit, four below Linux's. Node would cut a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/**
 * A free path for the socket of the broker that holds an archive's lifetime lock. Each broker's differs, so
 * that one which has lost its archive cannot remove its successor's socket on leaving.
 */
export function newSocketPath(archive: string, { variables }: Environment): string {
  const prefix = `${hash("sha256", archive).slice(0, 16)}-`;
  const name = `${prefix}${randomBytes(4).toString("hex")}.sock`;
  const fits = (path: string): boolean => Buffer.byteLength(join(path, name)) <= MAX_SOCKET_PATH_BYTES;
  const own = `yarp-${process.getuid?.()}`;
  const folder = preferredFolders(variables, own).find(fits) ?? join("/tmp", own);
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  requireOwn(folder, "folder");
  // As the lock is ours, any socket of this archive is stale.
  const earlier = readdirSync(folder).filter((entry) => entry.startsWith(prefix));
  for (const path of earlier.map((entry) => join(folder, entry))) {
    if (isOwn(path, "socket")) rmSync(path, { force: true });
  }
  return join(folder, name);
}

function preferredFolders(
  { XDG_RUNTIME_DIR = "", TMPDIR = "" }: Environment["variables"],
  own: string,
): string[] {
  // After `su`, or in a container, it often names a folder that is another's or is missing.
  const isValid = isAbsolute(XDG_RUNTIME_DIR) && isOwn(XDG_RUNTIME_DIR, "folder");
  return [
    ...(isValid ? [join(XDG_RUNTIME_DIR, "yarp")] : []),
    ...(isAbsolute(TMPDIR) && existsSync(TMPDIR) ? [join(TMPDIR, own)] : []),
  ];
}
