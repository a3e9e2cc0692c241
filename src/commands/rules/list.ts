import { config, terminal } from "../../container.ts";
import { listRules, ruleAsColumns, ruleAsJson } from "../../domain/rules/describe.ts";
import { printable } from "../../domain/text/control-codes.ts";
import { defineCommand } from "../support/command.ts";
import { requiredRules, RULE_FLAGS } from "../support/rule-flags.ts";

export default defineCommand({
  summary: "List the built-in rules and those of your packs.",
  description:
    "Each line has the pack, the rule, its effect and the commands that it matches, separated by tabs.",
  usage: ["[--json] [--rule-pack FILE]..."],
  examples: ["yarp rules list | grep cargo"],
  flags: { json: { type: "boolean", description: "Print a JSON array." }, ...RULE_FLAGS },
  operands: [0, 0],
  run({ flags }, services) {
    const rules = listRules(requiredRules(flags, services.get(config), services));
    const text = flags.json
      ? JSON.stringify(rules.map(ruleAsJson), undefined, 2)
      : rules.map((rule) => printable(ruleAsColumns(rule).join("\t"))).join("\n");
    services.get(terminal).stdout.write(`${text}\n`);
  },
});
