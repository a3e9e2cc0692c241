import { archiveInspector, clock, type Services, terminal } from "../../container.ts";
import { parseAge, parseDate } from "../../domain/archive/time.ts";
import { usageError } from "../support/arguments.ts";
import { defineCommand } from "../support/command.ts";
import { complain } from "../support/execute.ts";
import { size } from "../support/history/format.ts";
import { REWRITE_PAUSE, sendMaintenance } from "../support/maintenance.ts";

export default defineCommand({
  summary: "Delete old calls and give their disk space back.",
  description:
    "Deletes the calls that finished before the time given, while agents go on working. Calls that never finished stay; archive.keep_days deletes those too.",
  usage: ["--older-than AGE [--dry-run]", "--before DATE [--dry-run]"],
  examples: [
    "yarp archive prune --older-than 30d --dry-run",
    "yarp archive prune --before 2026-01-31",
    "yarp archive prune --before 2026-01-31T14:00:00Z",
  ],
  flags: {
    "older-than": { type: "string", valueName: "AGE", description: "An age, such as 12h, 30d or 4w." },
    before: { type: "string", valueName: "DATE", description: "A local date, or an RFC 3339 time." },
    "dry-run": { type: "boolean", description: "Count the calls, and delete nothing." },
  },
  operands: [0, 0],
  async run({ flags }, services) {
    const beforeMs = cutoff(flags.before, flags["older-than"], services.get(clock).now());
    const inspector = services.get(archiveInspector);
    const { stdout } = services.get(terminal);
    if (flags["dry-run"]) {
      stdout.write(
        `would_prune_calls: ${inspector.exists() ? inspector.countFinishedBefore(beforeMs) : 0}\n`,
      );
    } else {
      stdout.write(`pruned_calls: ${inspector.exists() ? await prune(beforeMs, services) : 0}\n`);
    }
  },
});

function cutoff(before: string | undefined, age: string | undefined, nowMs: number): number {
  if (before !== undefined && age === undefined) return parseDate("--before", before);
  if (age !== undefined && before === undefined) return parseAge("--older-than", age, nowMs);
  throw usageError("give either --older-than or --before");
}

async function prune(beforeMs: number, services: Services): Promise<number> {
  const inspector = services.get(archiveInspector);
  if (inspector.needsRewrite()) {
    complain(
      services,
      `this archive (${size(inspector.fileBytes())}) was made by YARP 0.2.1, so it gets one full VACUUM to give space back; ${REWRITE_PAUSE}`,
    );
  }
  inspector.close();
  const { deletedCalls = 0, leftover } = await sendMaintenance(services, {
    operation: "prune_before",
    beforeMs,
  });
  if (leftover !== undefined) {
    complain(
      services,
      `the calls are deleted, but the files have not shrunk: ${leftover}; prune again later`,
    );
  }
  return deletedCalls;
}
