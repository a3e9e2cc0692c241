import { bundledSkill, terminal } from "../container.ts";
import { descriptionOf, instructionsOf, tarOf } from "../domain/install/skill.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";

export default defineCommand({
  summary: "List, show or export the skill that tells a model how to recover output.",
  description: "Also spelled 'yarp --skill'. 'export' writes a tar of the skill's folder to stdout.",
  usage: ["list [--json]", "show [yarp]", "export [yarp]"],
  examples: ["yarp --skill show yarp", "yarp --skill export yarp | tar -x -C ~/.agents/skills"],
  flags: { json: { type: "boolean", description: "Print the list as JSON." } },
  operands: [1, 2],
  run({ flags, operands: [action, name] }, services) {
    const skill = services.get(bundledSkill);
    const { stdout } = services.get(terminal);
    if (name !== undefined && name !== skill.name) throw usageError(`there is no skill named '${name}'`);
    if (flags.json && action !== "list") throw usageError("--json goes only with list");
    switch (action) {
      case "list": {
        const summary = descriptionOf(skill);
        const listing = flags.json
          ? JSON.stringify({ skills: [{ id: skill.name, summary }] })
          : `${skill.name}\t${summary}`;
        return stdout.write(`${listing}\n`);
      }
      case "show":
        return stdout.write(instructionsOf(skill));
      case "export":
        if (stdout.isTerminal()) throw usageError("export writes a tar archive; send it to a file or a pipe");
        return stdout.write(tarOf(skill));
      default:
        throw usageError(`unknown action '${action}'`);
    }
  },
});
