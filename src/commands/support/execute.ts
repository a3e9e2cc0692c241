import { createContainer, type Services, terminal } from "../../container.ts";
import { type FailureKind, messageOf, YarpError } from "../../domain/errors.ts";
import { printable } from "../../domain/text/control-codes.ts";
import { OutputClosed } from "../../ports/terminal.ts";
import { parseArguments } from "./arguments.ts";
import type { Command } from "./command.ts";

export const EXIT_CODES: Readonly<Record<FailureKind, number>> = {
  plan: 3,
  usage: 64,
  config: 64,
  data: 65,
  io: 74,
};
// Below the smallest recovery cap, which diagnostics must fit too.
const MAX_MESSAGE_BYTES = 900;

/** Runs one command to its exit code. Every failure becomes a message here and nowhere else. */
export async function execute(
  name: string,
  command: Command,
  argv: readonly string[],
  services: Services = createContainer(),
): Promise<number | "help"> {
  try {
    const invocation = parseArguments(command, argv);
    if (invocation === "help") return invocation;
    return (await command.run(invocation, services)) ?? 0;
  } catch (error) {
    if (error instanceof OutputClosed) return 0;
    const kind = error instanceof YarpError ? error.kind : "io";
    const forms = kind === "usage" ? command.usage.map((form) => `yarp ${name} ${form}`.trim()) : [];
    complain(services, messageOf(error) + (forms.length > 0 ? ` (usage: ${forms.join(", or ")})` : ""));
    return EXIT_CODES[command.failsAs?.[kind] ?? kind];
  }
}

/** Writes one bounded line to stderr, in which users' text stays text. */
export function complain(services: Services, message: string): void {
  const line = Buffer.from(printable(message));
  const half = MAX_MESSAGE_BYTES / 2;
  const parts = line.length > MAX_MESSAGE_BYTES ? [line.subarray(0, half), line.subarray(-half)] : [line];
  const bounded = parts.map(String).join(" ... ");
  try {
    services.get(terminal).stderr.write(`yarp: ${bounded}\n`);
  } catch {
    // With stderr gone, the exit code is all that is left to speak.
  }
}
