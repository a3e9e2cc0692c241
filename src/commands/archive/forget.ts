import { archiveInspector, archiveReader, memoryFlattener, type Services } from "../../container.ts";
import { YarpError } from "../../domain/errors.ts";
import { callsRunBy, quotingCalls } from "../../domain/history/quoting-calls.ts";
import { findCall } from "../../domain/recovery/find-call.ts";
import { printable } from "../../domain/text/control-codes.ts";
import type { ArchivedCall } from "../../ports/archive-reader.ts";
import { usageError } from "../support/arguments.ts";
import { defineCommand } from "../support/command.ts";
import { complain } from "../support/execute.ts";
import { size } from "../support/history/format.ts";
import { walking } from "../support/history/walking.ts";
import { LARGE_ARCHIVE_BYTES, REWRITE_PAUSE, sendMaintenance } from "../support/maintenance.ts";

const HOLDERS_NAMED = 20;
/** One for each subject. */
const USES_PER_CALL = 6;

export default defineCommand({
  summary: "Erase a call, and the archived results that quoted it.",
  description:
    "Deletes the call and every call in which an agent printed it with yarp: by search, read, show, history, archive export or run. Where a variable or a pipe hides which call was printed, a later call goes too. Then rewrites the archive, so that their bytes are in neither the database nor its log, and names what still holds a copy. The agent's own transcript is not YARP's to change.",
  usage: ["REF [--dry-run]", "--finish"],
  examples: ["yarp archive forget yr_3f9c2a71b0 --dry-run", "yarp archive forget yr_3f9c2a71b0"],
  flags: {
    "dry-run": { type: "boolean", description: "Name the calls, and erase nothing." },
    finish: {
      type: "boolean",
      description: "Erase what an interrupted or hindered forget left in the files.",
    },
  },
  operands: [0, 1],
  async run({ flags, operands: [reference] }, services) {
    if (flags.finish && reference === undefined && !flags["dry-run"]) {
      if (services.get(archiveInspector).exists()) requireErased(await erase([], services));
      return;
    }
    if (flags.finish || reference === undefined) throw usageError("give either a reference or --finish");
    const reader = services.get(archiveReader);
    const target = findCall(reader, reference);
    services.get(memoryFlattener)();
    await walking(services, async ({ observer, print }) => {
      const quoting = await quotingCalls(reader, target, observer);
      const refs = [target.ref, ...quoting.map(({ call }) => call.ref)];
      const holders = holdersOf(target, refs, services);
      const label = flags["dry-run"] ? "would_forget" : "forgotten";
      reader.close();
      print(""); // Clears the progress line.
      const leftover = flags["dry-run"] ? undefined : await erase(refs, services);
      const lines = [
        `${label}: ${target.ref}`,
        ...quoting.map(
          ({ call, isCertain }) => `${label}: ${call.ref} (${isCertain ? "" : "may have "}quoted it)`,
        ),
        ...[...holders, ...backups(services)].map((holder) => `still_held_by: ${holder}`),
      ];
      print(`${lines.join("\n")}\n`);
      requireErased(leftover);
    });
  },
});

/** The calls that stay and share a payload with `target`, or are part of it. Empty content tells nothing. */
function holdersOf(target: ArchivedCall, erased: readonly string[], services: Services): string[] {
  const [reader, inspector] = [services.get(archiveReader), services.get(archiveInspector)];
  const uses = Object.values(target.snapshots)
    .filter((snapshot) => reader.byteLength(snapshot) > 0)
    .flatMap(({ digest }) => inspector.usesOf(digest, (erased.length + HOLDERS_NAMED + 1) * USES_PER_CALL))
    .filter(({ archiveRef }) => !erased.includes(archiveRef));
  const sharing = Map.groupBy(uses, ({ archiveRef }) => archiveRef);
  const inner = callsRunBy(reader, target).filter(({ ref }) => !erased.includes(ref) && !sharing.has(ref));
  const holders = [...sharing].map(
    ([ref, shared]) => `${ref} (same ${[...new Set(shared.map(({ subject }) => subject))].join(", ")})`,
  );
  holders.unshift(...inner.map(({ ref }) => `${ref} (what its yarp run archived)`));
  return holders.length > HOLDERS_NAMED
    ? [...holders.slice(0, HOLDERS_NAMED), "more calls than these"]
    : holders;
}

function backups(services: Services): string[] {
  return services
    .get(archiveInspector)
    .backups()
    .map((path) => `${printable(path)} (a migration backup, if the call is older than it)`);
}

async function erase(archiveRefs: readonly string[], services: Services): Promise<string | undefined> {
  const inspector = services.get(archiveInspector);
  const bytes = inspector.fileBytes();
  if (bytes > LARGE_ARCHIVE_BYTES)
    complain(services, `rewriting the archive (${size(bytes)}); ${REWRITE_PAUSE}`);
  inspector.close();
  return (await sendMaintenance(services, { operation: "forget", archiveRefs })).leftover;
}

function requireErased(leftover: string | undefined): void {
  if (leftover === undefined) return;
  throw new YarpError(
    "io",
    `the calls are deleted, but their bytes may remain in the files: ${leftover}; once that has changed, run 'yarp archive forget --finish'`,
  );
}
