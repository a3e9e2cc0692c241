import { processLauncher } from "../adapters/process/launcher.ts";
import { provide } from "../container.ts";
import type { Launcher } from "../ports/launcher.ts";
import { spools } from "./spools.ts";

export const launcher = provide<Launcher>((services) =>
  processLauncher((stream) => services.get(spools).scratchPath(stream)),
);
