import { join } from "node:path";
import { writeFileAtomically } from "../adapters/fs/atomic-write.ts";
import { vmWatchdog } from "../adapters/process/vm-watchdog.ts";
import { ReadAheadReader } from "../adapters/sqlite/read-ahead.ts";
import { SqliteReader } from "../adapters/sqlite/reader.ts";
import { installation, provide } from "../container.ts";
import type { ArchiveReader } from "../ports/archive-reader.ts";
import type { Watchdog } from "../ports/watchdog.ts";
import { config } from "./config.ts";

export const archiveReader = provide<ArchiveReader>(
  (services) => new SqliteReader(services.get(config).archive.path),
);
export const reportReader = provide<ArchiveReader>(
  (services) =>
    new ReadAheadReader(
      services.get(config).archive.path,
      join(services.get(installation).root, "dist/read-ahead.cjs"),
    ),
);
export const watchdog = provide<Watchdog>(() => vmWatchdog());
export const privateFileWriter = provide<(path: string, text: string) => void>(
  () => (path, text) => writeFileAtomically(path, text, 0o600),
);
