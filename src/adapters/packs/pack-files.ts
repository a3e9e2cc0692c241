import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, YarpError } from "../../domain/errors.ts";
import type { PackFiles } from "../../ports/pack-files.ts";
import { writeFileAtomically } from "../fs/atomic-write.ts";

export const localPackFiles: PackFiles = {
  read: (path, maxBytes) => readRegular(path, maxBytes, 0),

  readInside(folder, relativePath, maxBytes) {
    let path = folder;
    for (const name of relativePath.split("/")) {
      path = join(path, name);
      try {
        if (lstatSync(path).isSymbolicLink()) throw new Error(`${path} is a symbolic link`);
      } catch (error) {
        if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
        throw refusal(error);
      }
    }
    return readRegular(path, maxBytes, constants.O_NOFOLLOW);
  },

  write: (path, bytes) => writeFileAtomically(path, bytes),

  sha256(...parts) {
    // Loaded on first use, which most runs never reach.
    const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
    for (const part of parts) hash.update(part);
    return hash.digest();
  },
};

function readRegular(path: string, maxBytes: number, flags: number): Uint8Array {
  let descriptor: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | flags);
    const status = fstatSync(descriptor);
    if (status.isDirectory()) throw new Error("it is a folder, not a file");
    if (!status.isFile()) throw new Error("it is not a regular file");
    if (status.size > maxBytes) throw new Error(`it has ${status.size} bytes, and the limit is ${maxBytes}`);
    return readFileSync(descriptor);
  } catch (error) {
    throw refusal(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function refusal(error: unknown): YarpError {
  return new YarpError("data", codeOf(error) === "ENOENT" ? "no such file" : messageOf(error), {
    cause: error,
  });
}
