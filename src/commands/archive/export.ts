import { archiveReader, memoryFlattener } from "../../container.ts";
import { exportLine } from "../../domain/history/call-json.ts";
import { meetsFilter, pastCallOf } from "../../domain/history/past-call.ts";
import { originalOf, verified } from "../../domain/history/original.ts";
import { readEach } from "../../domain/history/walk.ts";
import { defineCommand } from "../support/command.ts";
import { FILTER_FLAGS, filterOf } from "../support/history/call-filter.ts";
import { walking } from "../support/history/walking.ts";

const WRITE_CHARS = 32 * 1024;

export default defineCommand({
  summary: "Print archived calls as JSON Lines, oldest first.",
  description:
    "Each line has tool, command, input, output, exitCode and isError, as 'yarp replay' reads them, and the keys of 'yarp history --json'. The output is the fullest that the archive holds; shown is what the model got instead.",
  usage: ["[--since WHEN] [--dir DIR] [--tool NAME] [--failed]"],
  examples: ["yarp archive export --since 7d > calls.jsonl", "yarp archive export --failed | jq -r .command"],
  flags: {
    ...FILTER_FLAGS,
    json: { type: "boolean", description: "No effect: the output is always JSON Lines." },
  },
  operands: [0, 0],
  run({ flags }, services) {
    services.get(memoryFlattener)();
    const reader = services.get(archiveReader);
    const filter = filterOf(flags, services);
    const calls = reader.calls(filter, "oldest-first");
    return walking(services, async ({ observer, print }) => {
      const lines = readEach(reader, calls, observer, async (call) => {
        const record = await pastCallOf(reader, call);
        if (!meetsFilter(record, filter)) return undefined;
        return exportLine(record, await verified(originalOf(reader, call)));
      });
      let pending = "";
      for await (const line of lines) {
        for await (const piece of line) {
          pending += piece;
          if (pending.length < WRITE_CHARS) continue;
          print(pending);
          pending = "";
        }
      }
      print(pending);
    });
  },
});
