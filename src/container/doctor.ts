import { localMachine } from "../adapters/process/machine.ts";
import { SqliteInspector } from "../adapters/sqlite/inspector.ts";
import { SqliteReader } from "../adapters/sqlite/reader.ts";
import { environment, provide } from "../container.ts";
import type { ArchiveInspector } from "../ports/archive-inspector.ts";
import type { ArchiveReader } from "../ports/archive-reader.ts";
import type { Machine } from "../ports/machine.ts";

export const machine = provide<Machine>((services) => localMachine(services.get(environment)));
export const inspectorOpener = provide<(archive: string) => ArchiveInspector>(
  () => (archive) => new SqliteInspector(archive, { leavesNoTrace: true }),
);
export const readerOpener = provide<(archive: string) => ArchiveReader>(
  () => (archive) => new SqliteReader(archive),
);
