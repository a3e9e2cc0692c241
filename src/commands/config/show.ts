import { configEditor, configFile, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Print the configuration in effect, defaults included.",
  usage: ["[--json]"],
  examples: ["yarp config show", "yarp config show --json"],
  flags: { json: { type: "boolean", description: "Print JSON in place of TOML." } },
  operands: [0, 0],
  run({ flags }, services) {
    const config = services.get(configEditor).resolved();
    const text = flags.json
      ? `${JSON.stringify(config, null, 2)}\n`
      : services.get(configFile).format(config);
    services.get(terminal).stdout.write(text);
  },
});
