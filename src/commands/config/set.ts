import { configEditor } from "../../container.ts";
import { defineCommand } from "../support/command.ts";
import { reportChange } from "../support/config-changes.ts";

export default defineCommand({
  summary: "Change one setting, keeping the rest of the file as it is.",
  description: "A list takes one word for each item, and is replaced whole.",
  usage: ["KEY VALUE..."],
  examples: ["yarp config set output.cap_bytes 8192", "yarp config set archive.exclude psql .env '*.pem'"],
  flags: {},
  operands: [2, Infinity],
  flagsFirst: true,
  failsAs: { io: "config" },
  async run({ operands: [key = "", ...words] }, services) {
    await services.get(configEditor).set(key, words);
    reportChange(services, key);
  },
});
