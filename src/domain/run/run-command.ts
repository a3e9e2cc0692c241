import type { Exit, Launcher } from "../../ports/launcher.ts";
import type { Spools } from "../../ports/spools.ts";
import type { Terminal } from "../../ports/terminal.ts";
import type { Config } from "../config/config.ts";
import { messageOf, YarpError } from "../errors.ts";
import type { Shortened } from "../summary/shortener.ts";
import { type CallRecord, commitStreams, type RecordPorts, resultsOf } from "./call-record.ts";
import { DeferredShortener, type ShortenerSource } from "./deferred-shortener.ts";
import { HeldOutput } from "./held-output.ts";

export interface RunPorts extends RecordPorts {
  readonly launcher: Launcher;
  readonly spools: Spools;
  readonly terminal: Terminal;
}

export interface RunRequest {
  readonly argv: readonly string[];
  readonly config: Config;
  readonly record: CallRecord;
  readonly shortener: ShortenerSource;
}

export interface RunReport {
  readonly exit: Exit;
  /** What went wrong on our side. The output has been delivered all the same. */
  readonly warning?: string;
}

/** Runs a command on our own streams, keeping nothing. */
export async function runUntouched(
  argv: readonly string[],
  launcher: Launcher,
  fault?: string,
): Promise<RunReport> {
  const child = launcher.launch(argv);
  const exit = await child.exit;
  child.releaseSignals();
  return { exit, warning: fault && unarchived(fault) };
}

/** Runs a command once, archives its streams, and only then prints them, shortened where that pays. */
export async function runArchived(request: RunRequest, ports: RunPorts): Promise<RunReport> {
  const { argv, config, record } = request;
  const mustArchive = config.archive.on_failure === "block";
  let held: HeldOutput;
  let refAhead: string | undefined;
  try {
    if (mustArchive) refAhead = await record.begin();
    ports.spools.sweep();
    held = new HeldOutput(ports.spools.create(record.key), ports.terminal);
  } catch (error) {
    if (!mustArchive) return runUntouched(argv, ports.launcher, messageOf(error));
    throw new YarpError(
      "io",
      `the command was not run, as archive.on_failure is "block": ${messageOf(error)}`,
    );
  }

  // The call begins while the program runs. Without one, there is no reason to hold its output back.
  const begun = refAhead ?? record.begin().catch((error: unknown) => held.giveUp(messageOf(error)));
  const shortener = new DeferredShortener(request.shortener);
  const child = ports.launcher.launch(argv, (stream, chunk) => {
    if (held.fault === undefined) shortener.write(stream, chunk);
    return held.take(stream, chunk);
  });
  const [exit, ref] = await Promise.all([child.exit, begun]);

  let shortened: Shortened | undefined;
  if (ref && held.fault === undefined) {
    const proposed = await shortener.finish({
      ref,
      outcome: exit.code === 0 ? "success" : "failure",
      completeness: exit.outputLeftOpen ? "unknown" : "complete",
      hostBytes: held.bytes.stdout + held.bytes.stderr,
      notices: "",
      reservedBytes: record.reservedBytes,
    });
    try {
      await commitStreams(record.key, held, proposed, ports);
      shortened = proposed;
    } catch (error) {
      held.fault = messageOf(error);
    }
  }

  const finished = ref ? record.finish(resultsOf(held, exit.code, shortened)).catch(messageOf) : undefined;
  // Printing can block for good, on a pager say, so signals must be able to end it.
  child.releaseSignals();
  held.deliver(shortened?.texts ?? {});
  const lateFault = await finished;
  if (held.writeFailure !== undefined) throw held.writeFailure;
  if (held.fault !== undefined) return { exit, warning: unarchived(held.fault) };
  return {
    exit,
    warning: lateFault ? `the call is left unfinished in the archive: ${lateFault}` : shortener.fault,
  };
}

const unarchived = (fault: string): string => `output is not archived, and so not shortened: ${fault}`;
