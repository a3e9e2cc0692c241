// The flags of a wrapper's `yarp run`, apart from the planner, which `run` loads only when it needs it.
import type { WrappedCall } from "../../domain/shell/wrapper.ts";
import { usageError } from "./arguments.ts";
import type { FlagValues } from "./command.ts";

export const RULE_PACK = {
  type: "string",
  multiple: true,
  valueName: "FILE",
  description: "Use this compiled pack too, after those of rules.packs.",
} as const;

export const RUN_RULE_FLAGS = {
  "rule-pack": RULE_PACK,
  "rule-pack-digest": {
    type: "string",
    multiple: true,
    valueName: "HEX",
    description: "A pack's source digest, as planned.",
  },
  "rule-pack-compiled-digest": {
    type: "string",
    multiple: true,
    valueName: "HEX",
    description: "A pack's file digest, as planned.",
  },
  "selected-pack": { type: "string", valueName: "ID", description: "The pack of the planned rule." },
  "selected-rule": { type: "string", valueName: "ID", description: "The planned rule." },
  "selected-digest": { type: "string", valueName: "HEX", description: "The source digest of that pack." },
} as const;

export const ARCHIVE_CALL_FLAGS = {
  "archive-agent": { type: "string", valueName: "NAME", description: "The agent of the archived call." },
  "archive-account": { type: "string", valueName: "NAME", description: "Its account." },
  "archive-session": { type: "string", valueName: "ID", description: "Its session." },
  "archive-call": { type: "string", valueName: "ID", description: "Its own id." },
} as const;

export function archiveCallOf(flags: FlagValues<typeof ARCHIVE_CALL_FLAGS>): WrappedCall | undefined {
  const {
    "archive-agent": agent,
    "archive-account": account,
    "archive-session": session,
    "archive-call": call,
  } = flags;
  if (agent && account && session && call) return { agent, account, session, call };
  if ((agent ?? account ?? session ?? call) === undefined) return undefined;
  throw usageError(
    "--archive-agent, --archive-account, --archive-session and --archive-call go together, each with a value",
  );
}
