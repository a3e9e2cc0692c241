import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import { StoreFailed } from "../../ports/archive-store.ts";

const SPARE_BYTES = 16 * 1024 ** 2;

/** Refuses work that would fill the disk that holds `path`. */
export function requireRoom(path: string, bytes: number, purpose: string): void {
  const { bavail, bsize } = statfsSync(dirname(path));
  if (bavail * bsize >= bytes + SPARE_BYTES) return;
  const [needed, free] = [bytes + SPARE_BYTES, bavail * bsize].map((size) => Math.ceil(size / 1024 ** 2));
  throw new StoreFailed("full", `${purpose} needs ${needed} MiB of free disk, and there is ${free} MiB`);
}
