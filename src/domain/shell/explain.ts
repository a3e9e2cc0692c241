// A plan in words.
import type { Config, OutputLimits } from "../config/config.ts";
import type { OutputKind, RuleLimits, Treatment } from "../summary/treatment.ts";
import type { Plan } from "./plan.ts";

export interface Explanation {
  readonly output: string;
  readonly why: string;
  readonly outcome: string;
  readonly wrapping: string;
}

const OUTPUT_NAMES: Readonly<Record<OutputKind, string>> = {
  test: "test output",
  build: "build or lint output",
  diff: "a diff",
  search: "search results",
  list: "a listing",
  status: "status output",
  log: "a log",
};
const ASKED_FOR: readonly OutputKind[] = ["diff", "search", "list"];

export function explainPlan(plan: Plan, config: Config, isExcluded: boolean): Explanation {
  const outcome = plan.exitProvesOutcome
    ? "The exit code tells success from failure."
    : "The exit code may hide a failure, so the run is never treated as a pass.";
  if (isExcluded || !config.archive.enabled) {
    const why = isExcluded ? "archive.exclude names it." : "archive.enabled is false.";
    return { output: "Not archived, and so never shortened.", why, outcome, wrapping: "Runs as typed." };
  }
  const { selected } = plan;
  const source =
    selected &&
    {
      "built-in": "built in",
      user: `from your pack ${selected.pack.id}`,
      project: `from the project's pack ${selected.pack.id}`,
    }[selected.origin];
  return {
    output: describeTreatment(plan.treatment, config.output),
    why: `Because ${plan.reason}${source ? ` (${source})` : ""}.`,
    outcome,
    wrapping: describeWrapping(plan, config.pruning.wrap),
  };
}

function describeTreatment(treatment: Treatment, limits: OutputLimits): string {
  switch (treatment.kind) {
    case "recovery":
      return "Never shortened.";
    case "file-view": {
      const view = `A view of ${treatment.path}${treatment.firstLine ? ` from line ${treatment.firstLine}` : ""}.`;
      return `${view} ${capped(limits.file_view_cap_bytes, "both ends and an outline of the rest")}`;
    }
    case "cap":
      return capped(limits.cap_bytes, "both ends and what matters most in between");
    case "summary": {
      const { outputs, rule } = treatment;
      const names = outputs.map((output) => OUTPUT_NAMES[output]).join(" and ");
      if (rule === undefined && outputs.every((output) => ASKED_FOR.includes(output))) {
        return `Known to be ${names}. ${capped(limits.cap_bytes, "a summary that names each file first")}`;
      }
      const summary = rule?.filter ? "Filtered by the rule's line patterns" : `Summarised as ${names}`;
      return `${summary}, if that saves enough${describeSizes(rule, limits.cap_bytes)}.${rule?.restricted ? " The outcome and diagnostics stay, whatever the rule says." : ""}`;
    }
  }
}

function capped(capBytes: number, kept: string): string {
  return capBytes === 0
    ? "Left exact, as its cap is off."
    : `Exact up to ${capBytes} bytes; above that, ${kept}.`;
}

function describeSizes(rule: RuleLimits | undefined, capBytes: number): string {
  if (rule === undefined) return capBytes === 0 ? "" : `, in at most ${capBytes} bytes`;
  const [success, failure] = [rule.success, rule.failure].map(({ maxOutputBytes }) =>
    Math.min(maxOutputBytes, capBytes || Infinity),
  );
  return `, aiming at ${success} bytes on success and ${failure} on failure`;
}

function describeWrapping({ wrappable, treatment, selected }: Plan, wrap: Config["pruning"]["wrap"]): string {
  if (wrappable && wrap === "always") return "Runs under 'yarp run' where the host allows it.";
  if (wrappable && wrap === "auto")
    return "Runs under 'yarp run' only where the host keeps no complete output.";
  if (wrappable) return "Runs as typed: pruning.wrap is never.";
  if (treatment.kind !== "summary") return "Runs as typed.";
  if (selected?.origin === "project") return "Runs as typed: a project's pack cannot cause wrapping.";
  return "Runs as typed: only one plain command, which neither keeps running nor asks questions, is wrapped.";
}
