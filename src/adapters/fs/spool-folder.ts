import {
  type BigIntStats,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { CallKey } from "../../domain/archive/model.ts";
import type { Spool } from "../../domain/archive/operations.ts";
import { messageOf, YarpError } from "../../domain/errors.ts";
import type { Environment } from "../../ports/environment.ts";
import type { OpenSpool, SpoolReservation, Spools } from "../../ports/spools.ts";
import { ownerName, ownerState } from "../process/owner.ts";
import { attempt } from "./attempt.ts";
import { faultOf } from "./private-paths.ts";

const READ_BYTES = 256 * 1024;
const UNKNOWN_OWNER_GRACE_MS = 24 * 3600 * 1000;

/** A file named `CALL.OWNER.ROLE`. The files of a call stay while any of their owners lives. */
interface Entry {
  readonly path: string;
  readonly call: string;
  readonly owner: string;
  readonly role: string;
}

export class SpoolFolder implements Spools {
  readonly #folder: string;

  constructor({ variables }: Environment) {
    this.#folder = resolve(variables.TMPDIR || "/tmp", `yarp-spools-${process.getuid?.()}`);
  }

  create(key: CallKey): ReturnType<Spools["create"]> {
    const call = callName(key);
    let stdout: OpenSpool | undefined;
    try {
      stdout = openSpool(this.#newPath(call, "stdout"));
      return { stdout, stderr: openSpool(this.#newPath(call, "stderr")) };
    } catch (error) {
      stdout?.remove();
      throw new YarpError("io", `cannot use the temporary folder: ${messageOf(error)}`);
    }
  }

  reserve(key: CallKey): SpoolReservation {
    const call = callName(key);
    const marker = attempt(() => this.#newPath(call, "reserved"));
    if (marker !== undefined) attempt(() => writeFileSync(marker, "", { mode: 0o600 }));
    const left = (): Entry[] => this.#entries().filter((entry) => entry.call === call && isOrphan(entry));
    return {
      abandoned() {
        const entries = left();
        const [stdout, stderr] = ["stdout", "stderr"].map((role) => {
          const path = entries.find((entry) => entry.role === role)?.path;
          return path && attempt(() => describe(path, lstatSync(path, { bigint: true })));
        });
        return stdout && stderr ? { stdout, stderr } : undefined;
      },
      release() {
        for (const { path } of left()) attempt(() => unlinkSync(path));
        if (marker !== undefined) attempt(() => unlinkSync(marker));
      },
    };
  }

  sweep(): void {
    for (const entries of Map.groupBy(this.#entries(), (entry) => entry.call).values()) {
      if (entries.every(isOrphan)) for (const { path } of entries) attempt(() => unlinkSync(path));
    }
  }

  scratchPath(name: string): string {
    return this.#newPath(Math.random().toString(36).slice(2), name);
  }

  #newPath(call: string, role: string): string {
    try {
      if (!this.#exists()) mkdirSync(this.#folder, { mode: 0o700 });
    } catch (error) {
      // Another process may have made it first.
      if (!this.#exists()) throw error;
    }
    return join(this.#folder, `${call}.${ownerName()}.${role}`);
  }

  #exists(): boolean {
    const found = lstatSync(this.#folder, { throwIfNoEntry: false });
    if (found === undefined) return false;
    if (faultOf(found, "folder") === undefined) return true;
    throw new Error(`${this.#folder} is not a private folder of this user`);
  }

  #entries(): Entry[] {
    const names = attempt(() => (this.#exists() ? readdirSync(this.#folder) : [])) ?? [];
    return names.flatMap((name) => {
      const [, call, owner, role] = /^(\w+)\.(\d+-\d*)\.([\w-]+)$/.exec(name) ?? [];
      return call && owner && role ? [{ path: join(this.#folder, name), call, owner, role }] : [];
    });
  }
}

function callName({ session, sourceCallId }: CallKey): string {
  const identity = JSON.stringify([session.agent, session.account, session.sourceSessionId, sourceCallId]);
  // FNV-1a, as loading node:crypto takes a fifth of the time that `yarp run` may add.
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(identity)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}

function isOrphan({ path, owner }: Entry): boolean {
  const state = ownerState(owner);
  if (state !== "unknown") return state === "dead";
  return attempt(() => Date.now() - lstatSync(path).mtimeMs > UNKNOWN_OWNER_GRACE_MS) ?? false;
}

function describe(path: string, { dev, ino, size }: BigIntStats): Spool {
  return { path, device: String(dev), inode: String(ino), bytes: Number(size) };
}

function openSpool(path: string): OpenSpool {
  const descriptor = openSync(path, "wx+", 0o600);
  let bytes = 0;
  let removed = false;
  return {
    append(chunk) {
      writeFileSync(descriptor, chunk);
      bytes += chunk.length;
    },
    *chunks() {
      const buffer = Buffer.allocUnsafe(Math.min(bytes, READ_BYTES));
      for (let at = 0; at < bytes;) {
        const read = readSync(descriptor, buffer, 0, Math.min(buffer.length, bytes - at), at);
        if (read === 0) throw new Error(`${path} was cut short by another process`);
        at += read;
        yield buffer.subarray(0, read);
      }
    },
    describe: () => ({ ...describe(path, fstatSync(descriptor, { bigint: true })), bytes }),
    remove() {
      if (removed) return;
      removed = true;
      attempt(() => unlinkSync(path));
      attempt(() => closeSync(descriptor));
    },
  };
}
