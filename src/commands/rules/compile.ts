import { packFiles } from "../../container.ts";
import { encodePack } from "../../domain/rules/packs/compiled.ts";
import { readSourcePack } from "../../domain/rules/packs/source.ts";
import { usageError } from "../support/arguments.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Compile the source folder of a rule pack to a .yrp file.",
  description: "The same source always gives the same bytes.",
  usage: ["DIR --output FILE"],
  examples: ["yarp rules compile my-pack --output .yarp/rules.yrp"],
  flags: {
    output: { type: "string", short: "o", valueName: "FILE", description: "The file to write or replace." },
  },
  operands: [1, 1],
  run({ flags: { output }, operands: [folder = ""] }, services) {
    if (!output) throw usageError("--output is required");
    if (output.endsWith(".json")) throw usageError(`${output} looks like a source file; name a .yrp file`);
    const files = services.get(packFiles);
    files.write(output, encodePack(readSourcePack(files, folder), files));
  },
});
