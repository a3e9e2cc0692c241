import "reflect-metadata/lite";
import * as claudeCodeTools from "../hooks/claude-code/tools.ts";
import * as piTools from "../hooks/pi/tools.ts";
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { container as root, instanceCachingFactory } from "tsyringe";
import { tomlConfigFile } from "./adapters/config/file.ts";
import { loadConfig } from "./adapters/config/load.ts";
import { writeFileAtomically } from "./adapters/fs/atomic-write.ts";
import { localOutputFiles } from "./adapters/fs/output-files.ts";
import { SessionFolder } from "./adapters/fs/session-folder.ts";
import { SpoolFolder } from "./adapters/fs/spool-folder.ts";
import { spoolReader } from "./adapters/fs/spool-reader.ts";
import { claudeCode } from "./adapters/hosts/claude-code.ts";
import { openCode } from "./adapters/hosts/opencode.ts";
import { pi } from "./adapters/hosts/pi.ts";
import { setupOf } from "./adapters/hosts/setup.ts";
import { localTextFiles, readSkill } from "./adapters/hosts/text-files.ts";
import { localPackFiles } from "./adapters/packs/pack-files.ts";
import { payloadEncoder } from "./adapters/payload/encoder.ts";
import { accountName } from "./adapters/process/account.ts";
import { installationAt } from "./adapters/process/installation.ts";
import { processLauncher } from "./adapters/process/launcher.ts";
import { localMachine } from "./adapters/process/machine.ts";
import { stopNurseryGrowth } from "./adapters/process/nursery.ts";
import { prepareInChild } from "./adapters/process/prepare-apart.ts";
import { standardStreams } from "./adapters/process/standard-streams.ts";
import { systemClock } from "./adapters/process/system-clock.ts";
import { vmWatchdog } from "./adapters/process/vm-watchdog.ts";
import { SocketTransport } from "./adapters/socket/activation.ts";
import { canonicalPath, makeFolderFor } from "./adapters/socket/address.ts";
import { borrowedInput } from "./adapters/socket/borrowed-input.ts";
import { claimArchive } from "./adapters/socket/listener.ts";
import { SqliteInspector } from "./adapters/sqlite/inspector.ts";
import { openForWriting } from "./adapters/sqlite/open-for-writing.ts";
import { ReadAheadReader } from "./adapters/sqlite/read-ahead.ts";
import { SqliteReader } from "./adapters/sqlite/reader.ts";
import { claudeCodeFormat } from "./adapters/transcripts/claude-code.ts";
import { codexFormat } from "./adapters/transcripts/codex.ts";
import { piFormat } from "./adapters/transcripts/pi.ts";
import { plainFormat } from "./adapters/transcripts/plain.ts";
import { transcriptReader } from "./adapters/transcripts/reader.ts";
import type { Preparer } from "./domain/archive/prepare.ts";
import { BrokerClient } from "./domain/broker/client.ts";
import type { PrepareApart } from "./domain/broker/large-requests.ts";
import { BROKER_LIMITS, type BrokerLimits } from "./domain/broker/limits.ts";
import type { Route } from "./domain/broker/link.ts";
import { type CaptureSessions, sessionsOver } from "./domain/capture/sessions.ts";
import type { Config } from "./domain/config/config.ts";
import { ConfigEditor } from "./domain/config/editor.ts";
import { loadRules } from "./domain/rules/load.ts";
import type { RuleLoader } from "./domain/rules/rule-set.ts";
import type { ArchiveInspector } from "./ports/archive-inspector.ts";
import type { ArchiveReader } from "./ports/archive-reader.ts";
import type { ArchiveStore } from "./ports/archive-store.ts";
import type { ArchiveWriter } from "./ports/archive-writer.ts";
import type { Clock } from "./ports/clock.ts";
import type { ConfigFile } from "./ports/config-file.ts";
import type { Environment, Installation } from "./ports/environment.ts";
import type { HostSetup, TextFiles } from "./ports/host-setup.ts";
import type { Launcher } from "./ports/launcher.ts";
import type { Machine } from "./ports/machine.ts";
import type { OutputFiles } from "./ports/output-files.ts";
import type { PackFiles } from "./ports/pack-files.ts";
import type { SessionFiles } from "./ports/session-files.ts";
import type { Skill } from "./ports/skills.ts";
import type { Spools } from "./ports/spools.ts";
import type { Terminal } from "./ports/terminal.ts";
import type { Transcripts } from "./ports/transcripts.ts";
import type { Listener } from "./ports/transport.ts";
import type { Watchdog } from "./ports/watchdog.ts";

export interface Provider<T> {
  readonly token: symbol;
  readonly factory: (services: Services) => T;
}

export interface Services {
  /** The container's one instance, made on first use. */
  get<T>(provider: Provider<T>): T;
  /** Puts a fake, or a value known only at run time, in the place of a provider's own. */
  replace<T>(provider: Provider<T>, value: T): Services;
}

/** Providers register on first use, so that each bundle holds only the adapters that it asks for. */
export function createContainer(): Services {
  const container = root.createChildContainer();
  const services: Services = {
    get<T>({ token, factory }: Provider<T>): T {
      if (!container.isRegistered(token)) {
        container.register(token, { useFactory: instanceCachingFactory(() => factory(services)) });
      }
      return container.resolve<T>(token);
    },
    replace({ token }, value) {
      container.register(token, { useFactory: () => value });
      return services;
    },
  };
  return services;
}

/* @__NO_SIDE_EFFECTS__ */
function provide<T>(factory: (services: Services) => T): Provider<T> {
  return { token: Symbol(), factory };
}

export const clock = provide<Clock>(() => systemClock);
export const terminal = provide<Terminal>(() => standardStreams());
export const environment = provide<Environment>(() => ({
  variables: process.env,
  get workingDirectory() {
    return process.cwd();
  },
}));
// This file and every bundle lie one folder below the package's root.
export const installation = provide<Installation>(() => installationAt(dirname(import.meta.dirname)));

export const account = provide<string>(() => accountName());

export const config = provide<Config>((services) => loadConfig(services.get(environment)));

export const configFile = provide<ConfigFile>((services) => tomlConfigFile(services.get(environment)));
export const configEditor = provide<ConfigEditor>(
  (services) =>
    new ConfigEditor(services.get(configFile), (packs) => services.get(ruleLoader)({ packs }).refusal),
);

export const packFiles = provide<PackFiles>(() => localPackFiles);
export const ruleLoader = provide<RuleLoader>(
  (services) => (sources) => loadRules(services.get(packFiles), sources),
);

/** The way to the broker of any archive. */
export const brokerRoute = provide<(archive: string) => Route>((services) => (archive) => ({
  transport: new SocketTransport(archive, services.get(installation), services.get(environment)),
  clock: services.get(clock),
  version: services.get(installation).version,
}));
export const archiveWriter = provide<ArchiveWriter>(
  (services) => new BrokerClient(services.get(brokerRoute)(services.get(config).archive.path)),
);

export const bridgeInput = provide<AsyncIterable<Uint8Array>>(() => borrowedInput());
export const brokerLimits = provide<BrokerLimits>(() => BROKER_LIMITS);
export const apartPreparer = provide<PrepareApart>((services) => prepareInChild(services.get(installation)));
export const pathCanonicalizer = provide<(path: string) => string>(() => canonicalPath);
export const archiveFolderMaker = provide<(archive: string) => void>(() => makeFolderFor);
export const archiveClaimer = provide<(archive: string) => Promise<Listener | undefined>>(
  (services) => (archive) => claimArchive(archive, services.get(environment)),
);
/** The configuration as it is at each call, for a process that outlives its changes. */
export const configReloader = provide<() => Config>(
  (services) => () => loadConfig(services.get(environment)),
);

export const archiveOpener = provide<(path: string) => Promise<ArchiveStore>>(
  () => async (path) => openForWriting(path),
);
export const preparer = provide<Preparer>(() => ({ encoder: payloadEncoder, spools: spoolReader() }));
export const archiveInspector = provide<ArchiveInspector>(
  (services) => new SqliteInspector(services.get(config).archive.path),
);
/** To be called before a walk through the whole archive. */
export const memoryFlattener = provide<() => void>(() => stopNurseryGrowth);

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

export const spools = provide<Spools>((services) => new SpoolFolder(services.get(environment)));

export const launcher = provide<Launcher>((services) =>
  processLauncher((stream) => services.get(spools).scratchPath(stream)),
);

export const transcripts = provide<Transcripts>((services) =>
  transcriptReader(
    [plainFormat(piTools), piFormat(piTools), claudeCodeFormat(claudeCodeTools), codexFormat],
    services.get(terminal),
  ),
);

export const machine = provide<Machine>((services) => localMachine(services.get(environment)));
export const inspectorOpener = provide<(archive: string) => ArchiveInspector>(
  () => (archive) => new SqliteInspector(archive, { leavesNoTrace: true }),
);
export const readerOpener = provide<(archive: string) => ArchiveReader>(
  () => (archive) => new SqliteReader(archive),
);

export const sessionFiles = provide<(sessionId: string) => SessionFiles>(
  (services) => (sessionId) => new SessionFolder(services.get(environment), sessionId),
);
export const fileAppender = provide<(path: string, text: string) => void>(() => appendFileSync);

export const textFiles = provide<TextFiles>(() => localTextFiles);
export const bundledSkill = provide<Skill>((services) =>
  readSkill(join(services.get(installation).root, "skills/yarp")),
);
export const hostSetups = provide<readonly HostSetup[]>((services) =>
  [
    pi(services.get(environment)),
    claudeCode(services.get(environment), () => services.get(config).archive.on_failure === "block"),
    openCode(services.get(environment)),
  ].map((layout) => setupOf(layout, services.get(installation))),
);
