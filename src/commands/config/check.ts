import { configEditor, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";
import { complain, EXIT_CODES } from "../support/execute.ts";

export default defineCommand({
  summary: "Check the configuration and its rule packs, and list every fault.",
  usage: [""],
  examples: ["yarp config check"],
  flags: {},
  operands: [0, 0],
  run(_, services) {
    const editor = services.get(configEditor);
    const faults = editor.faults();
    for (const fault of faults) complain(services, fault);
    if (faults.length > 0) return EXIT_CODES.config;
    // Resolving paths can still fail, on a bad XDG_DATA_HOME for one.
    editor.resolved();
    services.get(terminal).stdout.write("configuration: ok\n");
    return 0;
  },
});
