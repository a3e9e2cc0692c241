import { config, type Services } from "../../container.ts";

import { type Plan, planCommand } from "../../domain/shell/plan.ts";
import { wrapperText } from "../../domain/shell/wrapper.ts";
import type { Invocation } from "./command.ts";
import { requiredRules, RULE_FLAGS } from "./rule-flags.ts";
import { ARCHIVE_CALL_FLAGS, archiveCallOf } from "./wrapper-flags.ts";

export const PLANNING_FLAGS = { ...RULE_FLAGS, ...ARCHIVE_CALL_FLAGS } as const;

/** What `plan` and `rewrite` both work out. */
export function planned(
  { flags, operands: [command = ""] }: Invocation<typeof PLANNING_FLAGS>,
  services: Services,
): { plan: Plan; wrapper: string | undefined } {
  const call = archiveCallOf(flags);
  const settings = services.get(config);
  const rules = requiredRules(flags, settings, services);
  const plan = planCommand(command, { rules, pruning: settings.pruning });
  return {
    plan,
    wrapper: settings.pruning.wrap === "never" ? undefined : wrapperText(command, plan, rules, call),
  };
}
