import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import type { OutputFiles } from "../../ports/output-files.ts";

const CHUNK_BYTES = 256 * 1024;

export const localOutputFiles: OutputFiles = {
  size(path) {
    try {
      const status = lstatSync(path);
      return status.isFile() ? status.size : undefined;
    } catch {
      return undefined;
    }
  },

  slice(path, offset, length) {
    const descriptor = openSync(path, "r");
    try {
      const buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
    } finally {
      closeSync(descriptor);
    }
  },

  // The file was just written and is still cached, so a read costs less than a trip to the thread pool.
  async *chunks(path) {
    const descriptor = openSync(path, "r");
    try {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      for (let bytes; (bytes = readSync(descriptor, buffer)) > 0;) {
        yield buffer.subarray(0, bytes);
        if (bytes === CHUNK_BYTES) await new Promise((resolve) => setImmediate(resolve));
      }
    } finally {
      closeSync(descriptor);
    }
  },
};
