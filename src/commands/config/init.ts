import { configFile, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Write a configuration file that explains each setting.",
  description: "An existing file is never overwritten.",
  usage: [""],
  examples: ["yarp config init"],
  flags: {},
  operands: [0, 0],
  failsAs: { io: "config" },
  run(_, services) {
    const file = services.get(configFile);
    file.create();
    services.get(terminal).stdout.write(`created ${file.path}\n`);
  },
});
