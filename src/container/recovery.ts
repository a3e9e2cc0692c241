import { writeFileAtomically } from "../adapters/fs/atomic-write.ts";
import { vmWatchdog } from "../adapters/process/vm-watchdog.ts";
import { SqliteReader } from "../adapters/sqlite/reader.ts";
import { provide } from "../container.ts";
import type { ArchiveReader } from "../ports/archive-reader.ts";
import type { Watchdog } from "../ports/watchdog.ts";
import { config } from "./config.ts";

export const archiveReader = provide<ArchiveReader>(
  (services) => new SqliteReader(services.get(config).archive.path),
);
export const watchdog = provide<Watchdog>(() => vmWatchdog());
export const privateFileWriter = provide<(path: string, text: string) => void>(
  () => (path, text) => writeFileAtomically(path, text, 0o600),
);
