import { prepareInChild } from "../adapters/process/prepare-apart.ts";
import { SocketTransport } from "../adapters/socket/activation.ts";
import { canonicalPath, makeFolderFor } from "../adapters/socket/address.ts";
import { borrowedInput } from "../adapters/socket/borrowed-input.ts";
import { claimArchive } from "../adapters/socket/listener.ts";
import { loadConfig } from "../adapters/config/load.ts";
import { clock, environment, installation, provide } from "../container.ts";
import { BrokerClient } from "../domain/broker/client.ts";
import type { PrepareApart } from "../domain/broker/large-requests.ts";
import { BROKER_LIMITS, type BrokerLimits } from "../domain/broker/limits.ts";
import type { Route } from "../domain/broker/link.ts";
import type { Config } from "../domain/config/config.ts";
import type { ArchiveWriter } from "../ports/archive-writer.ts";
import type { Listener } from "../ports/transport.ts";
import { config } from "./config.ts";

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
