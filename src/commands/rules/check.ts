import { packFiles, terminal } from "../../container.ts";
import { describePack } from "../../domain/rules/describe.ts";
import { readSourcePack } from "../../domain/rules/packs/source.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Check the source folder of a rule pack.",
  usage: ["DIR"],
  examples: ["yarp rules check my-pack"],
  flags: {},
  operands: [1, 1],
  run({ operands: [folder = ""] }, services) {
    services.get(terminal).stdout.write(describePack(readSourcePack(services.get(packFiles), folder)));
  },
});
