import { configEditor } from "../../container.ts";
import { defineCommand } from "../support/command.ts";
import { reportChange } from "../support/config-changes.ts";

export default defineCommand({
  summary: "Return one setting to its default.",
  usage: ["KEY"],
  examples: ["yarp config unset output.cap_bytes"],
  flags: {},
  operands: [1, 1],
  failsAs: { io: "config" },
  async run({ operands: [key = ""] }, services) {
    await services.get(configEditor).unset(key);
    reportChange(services, key);
  },
});
