import { archiveInspector, terminal } from "../../container.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Count the archive's calls and bytes.",
  description: "Payload sums count each distinct payload once. database_bytes includes the write-ahead log.",
  usage: ["[--json]"],
  examples: ["yarp archive stats", "yarp archive stats --json | jq .database_bytes"],
  flags: { json: { type: "boolean", description: "Print one JSON object." } },
  operands: [0, 0],
  run({ flags }, services) {
    const stats = services.get(archiveInspector).stats();
    const lines = flags.json
      ? [JSON.stringify(stats)]
      : Object.entries(stats).flatMap(([name, value]) => (value === null ? [] : [`${name}: ${value}`]));
    services.get(terminal).stdout.write(`${lines.join("\n")}\n`);
  },
});
