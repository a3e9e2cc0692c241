import { localMachine } from "../adapters/process/machine.ts";
import { SqliteReader } from "../adapters/sqlite/reader.ts";
import { environment, provide } from "../container.ts";
import type { ArchiveReader } from "../ports/archive-reader.ts";
import type { Machine } from "../ports/machine.ts";

export const machine = provide<Machine>((services) => localMachine(services.get(environment)));
export const readerOpener = provide<(archive: string) => ArchiveReader>(
  () => (archive) => new SqliteReader(archive),
);
