import { hostSetups, type Services, terminal, textFiles } from "../../container.ts";
import { bringTo } from "../../domain/install/apply.ts";
import { printable } from "../../domain/text/control-codes.ts";
import type { FileChange, HostSetup, SetupState } from "../../ports/host-setup.ts";
import { usageError } from "./arguments.ts";

export const HOST_USAGE = "pi|claude-code|opencode [--dry-run]";
export const DRY_RUN = {
  "dry-run": { type: "boolean", description: "Say what would change, and change nothing." },
} as const;

export function hostNamed(name: string | undefined, services: Services): HostSetup {
  const setup = services.get(hostSetups).find((host) => host.name === name);
  if (setup === undefined) throw usageError(`there is no host named '${name}'`);
  return setup;
}

/** Prints each change, and gives whether there was any. */
export function changeHost(
  setup: HostSetup,
  state: SetupState,
  isDryRun: boolean,
  services: Services,
): boolean {
  const changes = isDryRun ? setup.changesTo(state) : bringTo(state, setup, services.get(textFiles));
  const lines = changes.flatMap((change) => [
    `${isDryRun ? `would ${verbOf(change)}` : `${verbOf(change)}d`} ${change.path}`,
    ...(change.edits ?? []).map((edit) => `  ${edit}`),
  ]);
  say(lines, services);
  return changes.length > 0;
}

export function say(lines: readonly string[], services: Services): void {
  services.get(terminal).stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

function verbOf({ before, after }: FileChange): string {
  if (before === undefined) return "create";
  return after === undefined ? "remove" : "update";
}
