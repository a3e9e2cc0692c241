import { closeSync, constants, openSync, readSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import { DATABASE_SUFFIXES } from "./driver.ts";

/** Two changes within one tick of a file system's clock get one time. Some clocks tick in whole seconds. */
const tickMsOf = ({ ctimeMs }: Stats): number => (ctimeMs % 1000 === 0 ? 2000 : 50);

const isSame = (now: Stats | undefined, before: Stats | undefined): boolean =>
  now?.dev === before?.dev && now?.ino === before?.ino;

/**
 * Looks at the files of an open database after each commit, without a `stat` of its log. Once Linux has shown
 * a file's times it renews them at the very next write, which adds a write of the inode to each sync.
 */
export class OpenFiles {
  readonly #path: string;
  readonly #opened: readonly (Stats | undefined)[];
  /** SQLite has no lock on the log, so none is lost when this is closed. */
  readonly #log: number;
  readonly #byte = new Uint8Array(1);
  /** The folder as it was when all the files were last seen in it, if any later change is sure to show. */
  #folder: Stats | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#opened = DATABASE_SUFFIXES.map((suffix) => this.#stat(suffix));
    this.#log = openSync(`${path}-wal`, constants.O_RDONLY | (constants.O_NOATIME ?? 0));
  }

  isLogLongerThan(bytes: number): boolean {
    return readSync(this.#log, this.#byte, 0, 1, bytes) > 0;
  }

  areInPlace(): boolean {
    try {
      const now = Date.now();
      const folder = statSync(dirname(this.#path));
      // No file leaves a folder, or is replaced in it, without a change of the folder's time.
      if (isSame(folder, this.#folder) && folder.ctimeMs === this.#folder?.ctimeMs)
        return isSame(this.#stat(""), this.#opened[0]);
      if (!DATABASE_SUFFIXES.every((suffix, at) => isSame(this.#stat(suffix), this.#opened[at])))
        return false;
      this.#folder = now - folder.ctimeMs > tickMsOf(folder) ? folder : undefined;
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    closeSync(this.#log);
  }

  #stat(suffix: string): Stats | undefined {
    return statSync(this.#path + suffix, { throwIfNoEntry: false });
  }
}
