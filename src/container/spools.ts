import { SpoolFolder } from "../adapters/fs/spool-folder.ts";
import { environment, provide } from "../container.ts";
import type { Spools } from "../ports/spools.ts";

export const spools = provide<Spools>((services) => new SpoolFolder(services.get(environment)));
