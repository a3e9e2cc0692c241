import type { ArchivedCall, ArchiveReader, Snapshot } from "../../ports/archive-reader.ts";
import { jsonAt, programOf } from "../history/stored-json.ts";
import { readEach, type WalkObserver } from "../history/walk.ts";
import { SHORT_REF_CHARS } from "../recovery/find-call.ts";
import { asBuffer } from "../recovery/line-blocks.ts";

// Far wider than the proof that exempts a recovery from the cap: here a miss would leave a secret behind.
const PRINTS_ARCHIVE = /\byarp(?:@[\w.]+)?['"\\]*\s+['"]?(search|read|show|history|run|archive\s+export)\b/g;
const TAKES_REFERENCE = new Set(["search", "read", "show"]);
const TYPED_REFERENCE = /yr_([0-9a-f]{1,32})|(?<=[\s'"=])([0-9a-f]{4,32})(?![^\s'";|&)\\])/g;
const PRINTED_REFERENCE = /yr_[0-9a-f]+/g;

/** The calls that ran `yarp` to print part of `target`, or of such a call, and so hold a copy of it. */
export async function quotingCalls(
  reader: ArchiveReader,
  target: ArchivedCall,
  observer: WalkObserver,
): Promise<ArchivedCall[]> {
  const erased = [target];
  const everyCall = reader.calls({}, "oldest-first");
  const quoting = readEach(reader, everyCall, observer, async (call) =>
    call.ref !== target.ref && (await quotes(reader, call, erased)) ? call : undefined,
  );
  for await (const call of quoting) erased.push(call);
  return erased.slice(1);
}

async function quotes(
  reader: ArchiveReader,
  call: ArchivedCall,
  erased: readonly ArchivedCall[],
): Promise<boolean> {
  const program = contentsOf(call, (name) => name.startsWith("input/"))
    .map((input) => programOf(jsonAt(reader, input)))
    .join("\n");
  const commands = Array.from(program.matchAll(PRINTS_ARCHIVE), ([, name = ""]) => name);
  if (commands.length === 0) return false;
  const typed = commands.some((name) => TAKES_REFERENCE.has(name)) ? program.matchAll(TYPED_REFERENCE) : [];
  for (const [, marked, bare] of typed) {
    const prefix = `yr_${marked ?? bare}`;
    // Before a call existed, a short prefix of its reference named another.
    const couldName = (quoted: ArchivedCall): boolean =>
      prefix.length >= SHORT_REF_CHARS || quoted.startedAtMs <= call.startedAtMs;
    if (erased.some((quoted) => quoted.ref.startsWith(prefix) && couldName(quoted))) return true;
  }
  const printed = new Set(erased.map(({ ref }) => ref.slice(0, SHORT_REF_CHARS)));
  for (const output of contentsOf(call, (name) => !name.startsWith("input/"))) {
    if (await namesAny(reader.chunks(output), printed)) return true;
  }
  return false;
}

function contentsOf({ snapshots }: ArchivedCall, isWanted: (name: string) => boolean): Snapshot[] {
  const wanted = Object.entries(snapshots).filter(([name]) => isWanted(name));
  return [...new Map(wanted.map(([, snapshot]) => [snapshot.digest, snapshot])).values()];
}

async function namesAny(
  chunks: AsyncIterable<Uint8Array>,
  references: ReadonlySet<string>,
): Promise<boolean> {
  let text = "";
  for await (const chunk of chunks) {
    text = text.slice(-SHORT_REF_CHARS) + asBuffer(chunk).toString("latin1");
    for (const [reference] of text.matchAll(PRINTED_REFERENCE))
      if (references.has(reference.slice(0, SHORT_REF_CHARS))) return true;
  }
  return false;
}
