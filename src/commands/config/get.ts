import { configEditor, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Print the value of one setting.",
  description: "A string is printed bare, and a list as JSON.",
  usage: ["KEY"],
  examples: ["yarp config get output.cap_bytes"],
  flags: {},
  operands: [1, 1],
  run({ operands: [key = ""] }, services) {
    const value = services.get(configEditor).get(key);
    services.get(terminal).stdout.write(`${typeof value === "string" ? value : JSON.stringify(value)}\n`);
  },
});
