import { packFiles, terminal } from "../../container.ts";
import { describePack } from "../../domain/rules/describe.ts";
import { readPack } from "../../domain/rules/load.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Check every checksum and rule of a compiled pack.",
  usage: ["FILE"],
  examples: ["yarp rules verify .yarp/rules.yrp"],
  flags: {},
  operands: [1, 1],
  run({ operands: [file = ""] }, services) {
    const pack = readPack(services.get(packFiles), file);
    services
      .get(terminal)
      .stdout.write(`${describePack(pack)}compiled_sha256: ${pack.compiledDigest}\nrule_pack: ok\n`);
  },
});
