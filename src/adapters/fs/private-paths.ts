import { lstatSync, type Stats } from "node:fs";
import { YarpError } from "../../domain/errors.ts";

type Kind = "folder" | "file" | "socket";

/** Why a path is not a private `kind` of this user's. Node cannot ask a socket who its peer is, so all rests on this. */
export function faultOf(found: Stats, kind: Kind): string | undefined {
  if (found.isSymbolicLink()) return "is a symbolic link";
  const isKind = { folder: found.isDirectory(), file: found.isFile(), socket: found.isSocket() }[kind];
  if (!isKind) return `is not a ${kind}`;
  if (found.uid !== process.getuid?.()) return "belongs to another user";
  if ((found.mode & 0o077) === 0) return undefined;
  return `has mode ${(found.mode & 0o777).toString(8)}, not ${kind === "folder" ? 700 : 600}`;
}

export function isOwn(path: string, kind: Kind): boolean {
  const found = lookUp(path);
  return found !== undefined && faultOf(found, kind) === undefined;
}

export function requireOwn(path: string, kind: Kind): void {
  const fault = faultOf(lstatSync(path), kind);
  if (fault !== undefined) throw new YarpError("io", `refusing to use ${path}: it ${fault}`);
}

/** Whether a path leads to the same file as before. */
export function isStill(path: string, before: Stats): boolean {
  const now = lookUp(path);
  return now?.dev === before.dev && now.ino === before.ino;
}

function lookUp(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
