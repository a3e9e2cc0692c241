import { type BigIntStats, constants } from "node:fs";
import { type FileHandle, lstat, open, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { MAX_PAYLOAD_BYTES } from "../../domain/archive/model.ts";
import type { Spool } from "../../domain/archive/operations.ts";
import { RequestRejected } from "../../domain/archive/rejection.ts";
import { codeOf } from "../../domain/errors.ts";
import { PayloadTooLarge } from "../../ports/payload-encoder.ts";
import type { SpoolReader } from "../../ports/spool-reader.ts";
import { isHeldBySqlite } from "../sqlite/driver.ts";

const CHUNK_BYTES = 1024 ** 2;
// Should a FIFO or a terminal take the file's place after the first look, opening it does nothing.
const HARMLESS_READ = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

interface Source {
  /** What messages call it. They never give its path. */
  readonly name: string;
  readonly path: string;
  readonly followsLinks: boolean;
  readonly faultOf?: (file: BigIntStats) => string | undefined;
}

export function spoolReader(userId = process.getuid?.()): SpoolReader {
  return {
    readSpool: (spool) =>
      read({
        name: "the spool",
        path: spool.path,
        followsLinks: false,
        faultOf: (file) => spoolFault(file, spool, userId),
      }),
    readFullOutput: (path) => read({ name: "the full-output file", path, followsLinks: true }),
  };
}

function spoolFault(file: BigIntStats, spool: Spool, userId: number | undefined): string | undefined {
  if (Number(file.uid) !== userId) return "belongs to another user";
  if ((file.mode & 0o077n) !== 0n) return "is open to other users";
  if (String(file.dev) !== spool.device || String(file.ino) !== spool.inode) return "was replaced";
  if (Number(file.size) !== spool.bytes) return "has changed in size";
  return undefined;
}

function check(file: BigIntStats, { name, faultOf }: Source): void {
  if (file.isSymbolicLink()) throw new RequestRejected(`${name} is a symbolic link`);
  if (!file.isFile()) throw new RequestRejected(`${name} is not a regular file`);
  const fault = faultOf?.(file);
  if (fault !== undefined) throw new RequestRejected(`${name} ${fault}`);
  if (file.size > MAX_PAYLOAD_BYTES) throw new PayloadTooLarge();
}

async function* read(source: Source): AsyncGenerator<Uint8Array> {
  const { name, path, followsLinks } = source;
  if (!isAbsolute(path)) throw new RequestRejected(`the path of ${name} is not absolute`);
  let handle: FileHandle | undefined;
  try {
    const found = await (followsLinks ? stat : lstat)(path, { bigint: true });
    if (isHeldBySqlite({ dev: Number(found.dev), ino: Number(found.ino) })) {
      throw new RequestRejected(`${name} is one of the archive's own files`);
    }
    check(found, source);
    handle = await open(path, HARMLESS_READ | (followsLinks ? 0 : constants.O_NOFOLLOW));
    const opened = await handle.stat({ bigint: true });
    check(opened, source);
    let left = Number(opened.size);
    while (left > 0) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES)));
      if (bytesRead === 0) break;
      left -= bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
    const last = await handle.stat({ bigint: true });
    if (left > 0 || last.size !== opened.size || last.mtimeNs !== opened.mtimeNs) {
      throw new RequestRejected(`${name} changed while it was read`);
    }
  } catch (error) {
    const code = codeOf(error);
    throw code === undefined ? error : new RequestRejected(`cannot read ${name} (${code})`);
  } finally {
    await handle?.close();
  }
}
