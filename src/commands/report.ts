import { resolve } from "node:path";
import { config, environment, memoryFlattener, privateFileWriter, reportReader } from "../container.ts";
import { jsonText } from "../domain/history/call-json.ts";
import { reportOn } from "../domain/history/report.ts";
import { printable } from "../domain/text/control-codes.ts";
import { defineCommand } from "./support/command.ts";
import { filterOf, limitOf, SCOPE_FLAGS } from "./support/history/call-filter.ts";
import { reportPage } from "./support/history/report-page.ts";
import { reportText } from "./support/history/report-text.ts";
import { screenOf } from "./support/history/table.ts";
import { walking } from "./support/history/walking.ts";

const LATEST_CALLS = 30_000;

export default defineCommand({
  summary: "Report what YARP saved, net of what the agent fetched back.",
  description:
    "Savings are counted against what the host would have shown, by kind of shortening, day, tool and command. Without --since or --limit it covers the latest 30,000 calls.",
  usage: ["[--since WHEN] [--dir DIR] [--json | --html FILE]"],
  examples: ["yarp report --since 7d", "yarp report --dir . --json", "yarp report --html report.html"],
  flags: {
    ...SCOPE_FLAGS,
    limit: { type: "string", short: "n", valueName: "N", description: "Cover at most the latest N calls." },
    json: { type: "boolean", description: "Print one JSON object." },
    html: {
      type: "string",
      valueName: "FILE",
      description: "Write one private, self-contained page with charts.",
    },
  },
  operands: [0, 0],
  run({ flags }, services) {
    const filter = filterOf(flags, services);
    const limit = limitOf(flags.limit) ?? (flags.since === undefined ? LATEST_CALLS : Infinity);
    services.get(memoryFlattener)();
    return walking(services, async ({ observer, print }) => {
      const report = await reportOn(
        services.get(reportReader),
        { filter, limit },
        services.get(config),
        observer,
      );
      if (flags.html !== undefined) {
        services.get(privateFileWriter)(
          resolve(services.get(environment).workingDirectory, flags.html),
          reportPage(report),
        );
      }
      if (flags.json) print(`${jsonText(report, 2)}\n`);
      else if (flags.html !== undefined) print(`wrote ${printable(flags.html)}\n`);
      else
        print(
          report.lastCallMs === null ? "No calls to report on.\n" : reportText(screenOf(services), report),
        );
    });
  },
});
