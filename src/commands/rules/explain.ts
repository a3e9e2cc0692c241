import { config, environment, terminal } from "../../container.ts";
import { ruleAsJson } from "../../domain/rules/describe.ts";
import { isExcluded } from "../../domain/shell/exclusion.ts";
import { explainPlan } from "../../domain/shell/explain.ts";
import { planCommand } from "../../domain/shell/plan.ts";
import { quoteWords } from "../../domain/shell/quote.ts";
import { printable } from "../../domain/text/control-codes.ts";
import { defineCommand } from "../support/command.ts";
import { requiredRules, RULE_FLAGS } from "../support/rule-flags.ts";

export default defineCommand({
  summary: "Say what will happen to a command's output, and why.",
  description: "Give the command as words, or as one quoted line of shell. It is read, never run.",
  usage: ["[--json] [--rule-pack FILE]... -- COMMAND..."],
  examples: ["yarp rules explain -- cargo test", "yarp rules explain 'cd app && pytest -q | tail -50'"],
  flags: { json: { type: "boolean", description: "Print one JSON object." }, ...RULE_FLAGS },
  operands: [1, Infinity],
  flagsFirst: true,
  run({ flags, operands }, services) {
    const command = operands.length === 1 ? (operands[0] ?? "") : quoteWords(operands);
    const settings = services.get(config);
    const { variables, workingDirectory } = services.get(environment);
    const plan = planCommand(command, {
      rules: requiredRules(flags, settings, services),
      pruning: settings.pruning,
    });
    const excluded = isExcluded(
      { input: { command }, workingDirectory },
      settings.archive.exclude,
      variables.HOME,
    );
    const explanation = explainPlan(plan, settings, excluded);
    const { treatment, selected, exitProvesOutcome, wrappable } = plan;
    const facts = {
      command,
      treatment: treatment.kind,
      rule: selected ? ruleAsJson({ packId: selected.pack.id, rule: selected.rule }) : null,
      exit_proves_outcome: exitProvesOutcome,
      wrappable,
      archived: settings.archive.enabled && !excluded,
      explanation,
    };
    const lines = Object.entries({ command, ...explanation }).map(
      ([name, text]) => `${`${name}:`.padEnd(10)}${printable(text)}`,
    );
    services
      .get(terminal)
      .stdout.write(`${flags.json ? JSON.stringify(facts, undefined, 2) : lines.join("\n")}\n`);
  },
});
