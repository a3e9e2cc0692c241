// The locks and the socket's address lie beside the archive, where clients find them whatever their
// XDG_RUNTIME_DIR, and where a cleaner of temporary folders does not.
import {
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf } from "../../domain/errors.ts";
import { ensurePrivateFolder, PRIVATE_FILE } from "../sqlite/privacy.ts";
import { isOwn } from "../fs/private-paths.ts";

export const addressFile = (archive: string): string => `${archive}.broker`;
export const lifetimeLockFile = (archive: string): string => `${archive}.broker-lock`;
export const startupLockFile = (archive: string): string => `${archive}.start-lock`;

/** The same for every spelling of an archive's path, whether or not the archive exists yet. */
export function canonicalPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  const folder = canonicalPath(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? canonicalPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

export function makeFolderFor(archive: string): void {
  ensurePrivateFolder(canonicalPath(archive));
}

/** The socket that a broker last published. The broker may have died since. */
export function readAddress(archive: string): string | undefined {
  const file = addressFile(archive);
  try {
    const { socket } = isOwn(file, "file")
      ? (JSON.parse(readFileSync(file, "utf8")) as { socket?: unknown })
      : {};
    return typeof socket === "string" ? socket : undefined;
  } catch {
    // It is not synced, so a power cut can leave anything here. The next broker writes over it.
    return undefined;
  }
}

/** Only for the holder of the lifetime lock. The process id is there for people. */
export function publishAddress(archive: string, socket: string): void {
  const draft = `${addressFile(archive)}-draft`;
  rmSync(draft, { force: true });
  writeFileSync(draft, `${JSON.stringify({ socket, pid: process.pid })}\n`, {
    flag: "wx",
    mode: PRIVATE_FILE,
  });
  renameSync(draft, addressFile(archive));
}
