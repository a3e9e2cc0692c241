import { defineCommand } from "./support/command.ts";
import { changeHost, DRY_RUN, HOST_USAGE, hostNamed, say } from "./support/host-changes.ts";

export default defineCommand({
  summary: "Take YARP out of an agent host.",
  description: "Removes every copy of YARP and its skill from your settings for the host. The archive stays.",
  usage: [HOST_USAGE],
  examples: ["yarp uninstall claude-code", "yarp uninstall pi --dry-run"],
  flags: DRY_RUN,
  operands: [1, 1],
  run({ flags, operands: [name] }, services) {
    const setup = hostNamed(name, services);
    const isDryRun = flags["dry-run"] === true;
    const hasChanged = changeHost(setup, "removed", isDryRun, services);
    if (!isDryRun) setup.forgetSessions?.();
    if (!hasChanged) say([`YARP is not installed in ${setup.name}.`], services);
    else if (!isDryRun) say([`YARP is removed from ${setup.name}. The archive stays.`], services);
  },
});
