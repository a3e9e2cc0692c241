/** What the user's settings and rules allow for one call. */
import type { CallKey } from "../archive/model.ts";
import type { Config } from "../config/config.ts";
import { InvalidConfig } from "../config/invalid-config.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import { outcomeOf, type Plan, planCommand } from "../shell/plan.ts";
import { wrapperText } from "../shell/wrapper.ts";
import type { Outcome, Treatment } from "../summary/treatment.ts";
import type { HostResult, ToolCall, ToolUse } from "./tool-call.ts";

export interface Policy {
  readonly config: Pick<Config, "pruning" | "output">;
  readonly rules: RuleSet;
}

export interface Verdict {
  readonly treatment: Treatment;
  readonly outcome: Outcome;
}

export const PLAIN_CAP: Treatment = { kind: "cap", hints: [] };

function plan(command: string, { config, rules }: Policy): Plan {
  return planCommand(command, { rules, pruning: config.pruning });
}

/** Undefined for a result that is never touched. */
export function verdictOn(use: ToolUse, result: HostResult, policy: Policy): Verdict | undefined {
  const outcome = result.isError ? "failure" : "success";
  switch (use.kind) {
    case "shell": {
      const planned = plan(use.command, policy);
      const { treatment } = planned;
      return treatment.kind === "recovery" ? undefined : { treatment, outcome: outcomeOf(planned, result) };
    }
    case "file-view":
      return { treatment: result.isError ? PLAIN_CAP : use, outcome };
    case "search":
    case "list":
      return { treatment: { kind: "cap", hints: [use.kind] }, outcome };
    case "other":
      return { treatment: PLAIN_CAP, outcome };
    case "exact":
      return undefined;
  }
}

/** What the model is told of a call that `archive.on_failure = "block"` stops. */
export function refusalFor(cause: string): string {
  return `yarp: the call was not run, because it could not be archived and archive.on_failure is "block": ${cause}`;
}

/** Why to refuse every call of a session that could not be opened, if its user wants none to run unarchived. */
export function refusalAfter(error: unknown): string | undefined {
  return error instanceof InvalidConfig && error.asksToBlock ? refusalFor(error.message) : undefined;
}

/** The command to run in the place of the call's own, if it is to be wrapped in `yarp`, found at `program`. */
export function wrapperFor(
  call: ToolCall,
  key: CallKey,
  policy: Policy,
  program: string,
): string | undefined {
  const { use, rewriting, nested } = call;
  const { wrap } = policy.config.pruning;
  if (use.kind !== "shell" || rewriting === undefined || nested) return undefined;
  if (wrap === "never" || (wrap === "auto" && rewriting.hostKeepsOutput)) return undefined;
  const { agent, account, sourceSessionId: session } = key.session;
  const joined = { agent, account, session, call: key.sourceCallId };
  return wrapperText(use.command, plan(use.command, policy), policy.rules, joined, program);
}
