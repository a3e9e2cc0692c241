import { accessSync, constants, existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../ports/environment.ts";
import type { Machine } from "../../ports/machine.ts";
import { requireRoom } from "../sqlite/disk-room.ts";
import { connect } from "../sqlite/driver.ts";

export function localMachine({ variables }: Environment): Machine {
  return {
    nodeVersion: process.versions.node,
    sqliteVersion() {
      const database = connect(":memory:");
      const row = database.prepare("SELECT sqlite_version() AS version").get();
      database.close();
      return String(row?.version);
    },
    requireWritable(path) {
      let missing = path;
      while (!existsSync(dirname(missing))) missing = dirname(missing);
      // With the slash, a file in the place of the folder is an error.
      accessSync(`${dirname(missing)}/`, constants.W_OK);
      if (existsSync(path)) accessSync(path, constants.W_OK);
      requireRoom(missing, 0, "archiving");
    },
    async withScratchArchive(use) {
      const folder = mkdtempSync(resolve(variables.TMPDIR || "/tmp", "yarp-doctor-"));
      try {
        return await use(join(folder, "scratch.sqlite3"));
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}
