import { spoolReader } from "../adapters/fs/spool-reader.ts";
import { payloadEncoder } from "../adapters/payload/encoder.ts";
import { stopNurseryGrowth } from "../adapters/process/nursery.ts";
import { SqliteInspector } from "../adapters/sqlite/inspector.ts";
import { openForWriting } from "../adapters/sqlite/open-for-writing.ts";
import { provide } from "../container.ts";
import type { Preparer } from "../domain/archive/prepare.ts";
import type { ArchiveInspector } from "../ports/archive-inspector.ts";
import type { ArchiveStore } from "../ports/archive-store.ts";
import { config } from "./config.ts";

export const archiveOpener = provide<(path: string) => Promise<ArchiveStore>>(
  () => async (path) => openForWriting(path),
);
export const preparer = provide<Preparer>(() => ({ encoder: payloadEncoder, spools: spoolReader() }));
export const archiveInspector = provide<ArchiveInspector>(
  (services) => new SqliteInspector(services.get(config).archive.path),
);
/** To be called before a walk through the whole archive. */
export const memoryFlattener = provide<() => void>(() => stopNurseryGrowth);
