import { resolve } from "node:path";
import { clock, environment, type Services } from "../../../container.ts";
import { parseMoment } from "../../../domain/archive/time.ts";
import type { CallFilter } from "../../../ports/archive-reader.ts";
import { wholeNumber } from "../arguments.ts";
import type { FlagValues } from "../command.ts";

const MOST_CALLS = 1_000_000_000;

/** Filters that keep a call together with the recoveries that follow it. */
export const SCOPE_FLAGS = {
  since: {
    type: "string",
    valueName: "WHEN",
    description: "Calls from this time on: 2h, 7d, 2026-03-01 or an RFC 3339 time.",
  },
  before: { type: "string", valueName: "WHEN", description: "Calls before this time." },
  dir: { type: "string", valueName: "DIR", description: "Calls made in this directory or below it." },
  session: { type: "string", valueName: "ID", description: "Calls of the session whose id begins so." },
  agent: { type: "string", valueName: "NAME", description: "Calls of this agent, such as pi or shell." },
} as const;

export const FILTER_FLAGS = {
  ...SCOPE_FLAGS,
  tool: { type: "string", valueName: "NAME", description: "Calls of this tool, such as bash or read." },
  failed: { type: "boolean", description: "Calls that failed or were refused." },
} as const;

export function filterOf(flags: FlagValues<typeof FILTER_FLAGS>, services: Services): CallFilter {
  const time = (name: string, text: string | undefined): number | undefined =>
    text === undefined ? undefined : parseMoment(name, text, services.get(clock).now());
  return {
    sinceMs: time("--since", flags.since),
    beforeMs: time("--before", flags.before),
    directory:
      flags.dir === undefined ? undefined : resolve(services.get(environment).workingDirectory, flags.dir),
    session: flags.session,
    agent: flags.agent,
    tool: flags.tool,
    failedOnly: flags.failed,
  };
}

export function limitOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : wholeNumber("--limit", text, 1, MOST_CALLS);
}
