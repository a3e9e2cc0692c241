import { YarpError } from "../domain/errors.ts";
import { defineCommand } from "./support/command.ts";
import { changeHost, DRY_RUN, HOST_USAGE, hostNamed, say } from "./support/host-changes.ts";

export default defineCommand({
  summary: "Set YARP up in an agent host.",
  description:
    "Adds this copy of YARP and its skill to your settings for the host, in the place of any other copy. Run it again after YARP or Node has moved or been upgraded.",
  usage: [HOST_USAGE],
  examples: ["yarp install claude-code", "yarp install opencode --dry-run"],
  flags: DRY_RUN,
  operands: [1, 1],
  run({ flags, operands: [name] }, services) {
    const setup = hostNamed(name, services);
    const isDryRun = flags["dry-run"] === true;
    const obstacle = setup.obstacle();
    if (obstacle)
      throw new YarpError("data", `${setup.name} would not run YARP: ${obstacle}; take that out first`);
    const hasChanged = changeHost(setup, "installed", isDryRun, services);
    if (hasChanged && isDryRun) return;
    say([`YARP is ${hasChanged ? "now" : "already"} installed in ${setup.name}.`, ...setup.advice], services);
  },
});
