import { resolve } from "node:path";
import {
  apartPreparer,
  archiveClaimer,
  archiveFolderMaker,
  archiveOpener,
  brokerLimits,
  brokerRoute,
  clock,
  config,
  configReloader,
  environment,
  installation,
  pathCanonicalizer,
  preparer,
  type Services,
  terminal,
} from "../../container.ts";
import { Broker } from "../../domain/broker/broker.ts";
import { brokerStatus, stopBroker } from "../../domain/broker/control.ts";
import { openForBroker } from "../../domain/broker/startup.ts";
import { YarpError } from "../../domain/errors.ts";
import { printable } from "../../domain/text/control-codes.ts";
import { OutputClosed } from "../../ports/terminal.ts";
import { usageError } from "../support/arguments.ts";
import { defineCommand } from "../support/command.ts";
import { complain } from "../support/execute.ts";

const EXIT_NOT_RUNNING = 1;

export default defineCommand({
  summary: "Run the archive's one writer. Clients start it on demand.",
  description:
    "The broker takes requests over a private Unix socket, commits them in short batches and acknowledges " +
    "each after its commit. It exits after 60 seconds without a client. Run it by hand to see why it fails.",
  usage: ["[--archive FILE] [--status | --stop]"],
  examples: ["yarp archive broker --status", "yarp archive broker --stop"],
  flags: {
    archive: {
      type: "string",
      valueName: "FILE",
      description: "Serve this archive, in a folder that exists, in the place of archive.path.",
    },
    status: { type: "boolean", description: "Describe the running broker; exit 1 if there is none." },
    stop: {
      type: "boolean",
      description: "Stop the running broker. Its clients start another when they need one.",
    },
  },
  operands: [0, 0],
  run({ flags }, services) {
    if (flags.status && flags.stop) throw usageError("give --status or --stop, not both");
    const archive =
      flags.archive === undefined
        ? services.get(config).archive.path
        : resolve(services.get(environment).workingDirectory, flags.archive);
    if (flags.status) return showStatus(archive, services);
    if (flags.stop) return stop(archive, services);
    // A client makes the folder before it starts us. If that is gone again, so is the need for a broker.
    if (flags.archive === undefined) services.get(archiveFolderMaker)(archive);
    return serve(archive, services);
  },
});

async function serve(archive: string, services: Services): Promise<void> {
  const listener = await services.get(archiveClaimer)(archive);
  if (listener === undefined) return say(services, "broker: already running");
  const broker = new Broker({
    version: services.get(installation).version,
    listener,
    store: await openForBroker(listener, services.get(archiveOpener), services.get(clock)),
    preparer: services.get(preparer),
    prepareApart: services.get(apartPreparer),
    clock: services.get(clock),
    limits: services.get(brokerLimits),
    keepDays: () => keepDaysOf(listener.archive, services),
    warn: (message) => complain(services, message),
  });
  const exit = broker.serve();
  say(services, "broker: ready");
  const cause = await exit;
  if (cause !== undefined) throw new YarpError("io", cause.error);
}

/** Nothing is deleted on the word of a file that is invalid, or that is about another archive. */
function keepDaysOf(archive: string, services: Services): number {
  try {
    const { path, keep_days } = services.get(configReloader)().archive;
    return services.get(pathCanonicalizer)(path) === archive ? keep_days : 0;
  } catch {
    return 0;
  }
}

async function showStatus(archive: string, services: Services): Promise<number> {
  const status = await brokerStatus(services.get(brokerRoute)(archive));
  say(services, `broker: ${status === undefined ? "not running" : "running"}`);
  for (const [name, value] of Object.entries(status ?? {})) say(services, `${name}: ${String(value)}`);
  return status === undefined ? EXIT_NOT_RUNNING : 0;
}

async function stop(archive: string, services: Services): Promise<void> {
  const status = await stopBroker(services.get(brokerRoute)(archive));
  say(services, `broker: ${status === undefined ? "not running" : "stopped"}`);
}

function say(services: Services, line: string): void {
  try {
    services.get(terminal).stdout.write(`${printable(line)}\n`);
  } catch (error) {
    // The broker outlives the client that started it.
    if (!(error instanceof OutputClosed)) throw error;
  }
}
