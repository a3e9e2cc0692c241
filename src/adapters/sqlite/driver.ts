import { type Stats, statSync } from "node:fs";
import type { DatabaseSync, DatabaseSyncOptions } from "node:sqlite";
import { messageOf } from "../../domain/errors.ts";
import { StoreBusy, StoreFailed } from "../../ports/archive-store.ts";

const RESULT = { busy: 5, locked: 6, corrupt: 11, full: 13, notADatabase: 26 } as const;
export const DATABASE_SUFFIXES = ["", "-wal", "-shm"] as const;

const connectedPaths = new Set<string>();

/** Loads node:sqlite, without the warning that Node 22 would print into an agent's context. */
export function sqlite(): typeof import("node:sqlite") {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function connect(path: string | URL, options: DatabaseSyncOptions = {}): DatabaseSync {
  if (typeof path === "string") connectedPaths.add(path);
  return new (sqlite().DatabaseSync)(path, options);
}

/** Closing any descriptor of a file drops this process's locks on it, so `fs` must never open these. */
export function isHeldBySqlite(file: Pick<Stats, "dev" | "ino">): boolean {
  return [...connectedPaths].some((path) =>
    DATABASE_SUFFIXES.some((suffix) => {
      const held = statSync(path + suffix, { throwIfNoEntry: false });
      return held?.dev === file.dev && held.ino === file.ino;
    }),
  );
}

export function pragma(database: DatabaseSync, name: string): unknown {
  return Object.values(database.prepare(`PRAGMA ${name}`).get() ?? {})[0];
}

/** SQLite's extended result code. Its low byte is the primary code. */
export function resultCodeOf(error: unknown): number {
  return error instanceof Error && "errcode" in error ? Number(error.errcode) : 0;
}

export function isBusy(error: unknown): boolean {
  const code = resultCodeOf(error) & 0xff;
  return code === RESULT.busy || code === RESULT.locked;
}

export class ArchiveDamaged extends StoreFailed {
  readonly finding: string;

  constructor(path: string, finding: string) {
    super(
      "unsafe",
      `the archive ${path} is damaged (${finding}); move it and its -wal file aside to start a new one`,
    );
    this.finding = finding;
  }
}

/** The typed form of what SQLite threw. Any other error stays as it is. */
export function storeError(error: unknown, path: string): unknown {
  const code = resultCodeOf(error) & 0xff;
  if (code === 0) return error;
  if (isBusy(error)) return new StoreBusy({ cause: error });
  if (code === RESULT.corrupt || code === RESULT.notADatabase)
    return new ArchiveDamaged(path, messageOf(error));
  const reason = code === RESULT.full ? "full" : "unsafe";
  return new StoreFailed(reason, `cannot use the archive ${path}: ${messageOf(error)}`, { cause: error });
}
