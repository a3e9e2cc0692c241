import { configFile, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Print where the configuration file is, or would be.",
  usage: [""],
  examples: ["yarp config path"],
  flags: {},
  operands: [0, 0],
  run(_, services) {
    services.get(terminal).stdout.write(`${services.get(configFile).path}\n`);
  },
});
