import { archiveReader, clock, memoryFlattener, type Services, watchdog } from "../container.ts";
import { meetsFilter, pastCallOf } from "../domain/history/past-call.ts";
import { grepCall } from "../domain/history/grep.ts";
import { readEach } from "../domain/history/walk.ts";
import { withDeadline } from "../domain/recovery/deadline.ts";
import { compilePattern, type Pattern, type PatternOptions } from "../domain/recovery/pattern.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { FILTER_FLAGS, filterOf, limitOf } from "./support/history/call-filter.ts";
import { type Entry, jsonListing, tableListing } from "./support/history/listing.ts";
import { screenOf } from "./support/history/table.ts";
import { walking } from "./support/history/walking.ts";

const RECENT_CALLS = 20;
const ALIGNED_ROWS = 200;
const EXIT_NO_MATCH = 1;

async function patternOf(
  text: string | undefined,
  options: PatternOptions,
  services: Services,
): Promise<Pattern | undefined> {
  if (text !== undefined)
    return withDeadline(await compilePattern([text], options), services.get(clock), services.get(watchdog));
  if (options.fixed || options.ignoreCase) throw usageError("-i and -F go with --grep PATTERN");
  return undefined;
}

export default defineCommand({
  summary: "List recent tool calls, newest first.",
  description:
    "BEFORE is the text that the host would have shown the model, AFTER what the model got. With --grep it exits 1 when no output matches.",
  usage: ["[--since WHEN] [--dir DIR] [--tool NAME] [--failed] [--grep PATTERN] [-n N] [--json]"],
  examples: [
    "yarp history --failed --since 2h",
    "yarp history --dir . --tool bash -n 50",
    "yarp history --grep 'ECONNREFUSED|timed out' --since 2026-03-01",
  ],
  flags: {
    ...FILTER_FLAGS,
    grep: {
      type: "string",
      valueName: "PATTERN",
      description: "Calls whose original output matches, as in 'yarp search'.",
    },
    "ignore-case": { type: "boolean", short: "i", description: "With --grep, ignore case." },
    "fixed-strings": { type: "boolean", short: "F", description: "With --grep, the pattern is plain text." },
    limit: { type: "string", short: "n", valueName: "N", description: "List at most N calls; default 20." },
    json: { type: "boolean", description: "Print one JSON array." },
  },
  operands: [0, 0],
  async run({ flags }, services) {
    const pattern = await patternOf(
      flags.grep,
      { fixed: flags["fixed-strings"], ignoreCase: flags["ignore-case"] },
      services,
    );
    const limit = limitOf(flags.limit) ?? RECENT_CALLS;
    if (pattern) services.get(memoryFlattener)();
    const reader = services.get(archiveReader);
    const filter = filterOf(flags, services);
    const calls = reader.calls(filter, "newest-first");
    const listing = flags.json ? jsonListing() : tableListing(screenOf(services));
    let listed = 0;
    await walking(services, async ({ observer, print }) => {
      const entries = readEach(reader, calls, observer, async (call): Promise<Entry | undefined> => {
        const hit = pattern && (await grepCall(reader, call, pattern));
        if (pattern && !hit) return undefined;
        const record = await pastCallOf(reader, call);
        return meetsFilter(record, filter) ? { record, hit } : undefined;
      });
      for await (const entry of entries) {
        listing.add(entry);
        // A hit may be long in coming, so each is shown at once.
        if (++listed % ALIGNED_ROWS === 0 || pattern) print(listing.flush());
        if (listed === limit) break;
      }
      print(listing.end());
    });
    return pattern && listed === 0 ? EXIT_NO_MATCH : 0;
  },
});
