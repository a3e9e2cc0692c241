/** Finds the calls that hold a copy of one that is to be forgotten. In doubt a call counts, as a miss would leave a secret. */
import type { ArchivedCall, ArchiveReader, Snapshot } from "../../ports/archive-reader.ts";
import { SHORT_REF_CHARS } from "../recovery/find-call.ts";
import { asBuffer } from "../recovery/line-blocks.ts";
import { commandOf, jsonAt, programOf } from "./stored-json.ts";
import { readEach, type WalkObserver } from "./walk.ts";
import { takesReference, typedReferences, type YarpUse, yarpUses } from "./yarp-uses.ts";

export interface QuotingCall {
  readonly call: ArchivedCall;
  /** False where it printed from the archive, and nothing tells from which call. */
  readonly isCertain: boolean;
}

const PRINTED_REFERENCE = /yr_[0-9a-f]+/g;
/** A hook that runs after its call gives times that are late by the hook's own start. */
const HOOK_DELAY_MS = 1000;

/** The calls that ran `yarp` to print part of `target`, or of such a call. */
export async function quotingCalls(
  reader: ArchiveReader,
  target: ArchivedCall,
  observer: WalkObserver,
): Promise<QuotingCall[]> {
  const erased = [target];
  const found: QuotingCall[] = [];
  const calls = reader.calls({}, "oldest-first", ({ snapshots }) => [snapshots["input/before"]]);
  const quoting = readEach(reader, calls, observer, async (call) => {
    const program = call.ref === target.ref ? "" : programAt(reader, call);
    const uses = yarpUses(program);
    if (uses.length === 0) return undefined;
    const isCertain =
      (uses.some(takesReference) && namesAny(program, call, erased)) ||
      (await printsAny(reader, call, erased)) ||
      isRunBy(reader, target, call) ||
      uses.some(({ command }) => command === "restore" && program.includes(target.sourceCallId));
    const isPossible =
      (call.finishedAtMs ?? Infinity) >= target.startedAtMs &&
      uses.some((use) => hidesItsSource(use, program, call));
    return isCertain || isPossible ? { call, isCertain } : undefined;
  });
  for await (const one of quoting) {
    erased.push(one.call);
    found.push(one);
  }
  return found;
}

/** The calls that `yarp run` archived on its own, when `outer` ran it. */
export function callsRunBy(reader: ArchiveReader, outer: ArchivedCall): ArchivedCall[] {
  if (!yarpUses(programAt(reader, outer)).some(({ command }) => command === "run")) return [];
  const during = {
    sinceMs: outer.startedAtMs - HOOK_DELAY_MS,
    beforeMs: (outer.finishedAtMs ?? Infinity) + 1,
  };
  const inner: ArchivedCall[] = [];
  for (const call of reader.calls(during, "oldest-first")) if (isRunBy(reader, call, outer)) inner.push(call);
  return inner;
}

function programAt(reader: ArchiveReader, call: ArchivedCall): string {
  return contentsOf(call, (name) => name.startsWith("input/"))
    .map((input) => programOf(jsonAt(reader, input)))
    .join("\n");
}

function namesAny(program: string, call: ArchivedCall, erased: readonly ArchivedCall[]): boolean {
  return typedReferences(program).some((prefix) =>
    erased.some(
      // Before a call existed, a short prefix of its reference named another.
      ({ ref, startedAtMs }) =>
        ref.startsWith(prefix) && (prefix.length >= SHORT_REF_CHARS || startedAtMs <= call.startedAtMs),
    ),
  );
}

async function printsAny(
  reader: ArchiveReader,
  call: ArchivedCall,
  erased: readonly ArchivedCall[],
): Promise<boolean> {
  const references = new Set(erased.map(({ ref }) => ref.slice(0, SHORT_REF_CHARS)));
  for (const output of contentsOf(call, (name) => !name.startsWith("input/"))) {
    let text = "";
    for await (const chunk of reader.chunks(output)) {
      text = text.slice(-SHORT_REF_CHARS) + asBuffer(chunk).toString("latin1");
      for (const [reference] of text.matchAll(PRINTED_REFERENCE))
        if (references.has(reference.slice(0, SHORT_REF_CHARS))) return true;
    }
  }
  return false;
}

/** Output that `yarp run` does not shorten has no reference, so time and the command's first words must tell. */
function isRunBy(reader: ArchiveReader, inner: ArchivedCall, outer: ArchivedCall): boolean {
  const isDuring =
    inner.startedAtMs >= outer.startedAtMs - HOOK_DELAY_MS &&
    inner.startedAtMs <= (outer.finishedAtMs ?? Infinity);
  if (!isDuring || inner.session.agent === outer.session.agent) return false;
  const command = commandOf(jsonAt(reader, inner.snapshots["input/before"]));
  const words = command?.match(/\w+/g)?.slice(0, 2);
  return yarpUses(programAt(reader, outer)).some(
    ({ command: name, rest }) => name === "run" && words?.every((word) => rest.includes(word)),
  );
}

/** Whether this can print from any call, with that call's reference in neither the program nor its output. */
function hidesItsSource(use: YarpUse, program: string, call: ArchivedCall): boolean {
  const [own = "", next] = /^((?:'[^']*'|"[^"]*"|\|\||[^|;\n])*)(\|)?/.exec(use.rest)?.slice(1) ?? [];
  const isSubstituted = /\$\(|`|\b(?:xargs|parallel)\b/.test(program);
  if (takesReference(use)) {
    if (/^\s+['"]?(?:ref=)?(?:yr_)?[0-9a-f]+['"]?(?:\s|$)/.test(own)) return false;
    const isComputed = /[$`{+]/.test(own) || /\b(?:xargs|parallel)\b/.test(program);
    return isComputed && (isSubstituted || !/yr_[0-9a-f]/.test(program));
  }
  const printsContent = use.command === "export" || (use.command === "history" && /--grep|--json/.test(own));
  const isStillToPrint = call.snapshots["result/before"] === undefined;
  return printsContent && (next !== undefined || isSubstituted || isStillToPrint);
}

function contentsOf({ snapshots }: ArchivedCall, isWanted: (name: string) => boolean): Snapshot[] {
  const wanted = Object.entries(snapshots).filter(([name]) => isWanted(name));
  return [...new Map(wanted.map(([, snapshot]) => [snapshot.digest, snapshot])).values()];
}
