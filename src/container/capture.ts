import { localOutputFiles } from "../adapters/fs/output-files.ts";
import { clock, environment, installation, provide } from "../container.ts";
import { type CaptureSessions, sessionsOver } from "../domain/capture/sessions.ts";
import type { OutputFiles } from "../ports/output-files.ts";
import { account } from "./account.ts";
import { archiveWriter } from "./broker.ts";
import { config } from "./config.ts";
import { archiveReader } from "./recovery.ts";
import { ruleLoader } from "./rules.ts";
import { spools } from "./spools.ts";

export const outputFiles = provide<OutputFiles>(() => localOutputFiles);
export const captureSessions = provide<CaptureSessions>((services) =>
  sessionsOver(
    {
      writer: services.get(archiveWriter),
      clock: services.get(clock),
      files: services.get(outputFiles),
      reader: () => services.get(archiveReader),
      spools: () => services.get(spools),
    },
    {
      config: services.get(config),
      loadRules: services.get(ruleLoader),
      account: services.get(account),
      environment: services.get(environment),
      installation: services.get(installation),
    },
  ),
);
