import type { CallRow } from "../../ports/archive-store.ts";
import type { Stage, Subject } from "./model.ts";

export type SnapshotName = `${Subject}/${Stage}`;
type Stored = readonly { readonly subject: Subject; readonly stage: Stage }[];
type CallState = Pick<CallRow, "requiresStreams" | "status" | "isError" | "executed" | "finishedAtMs">;

const STREAMS: readonly SnapshotName[] = ["stdout/before", "stdout/after", "stderr/before", "stderr/after"];

/** What a call that ran must have before it takes the result that the model was given. */
export function snapshotsBeforeResult(requiresStreams: boolean): SnapshotName[] {
  return requiresStreams ? ["result/before", ...STREAMS] : ["result/before"];
}

export function missingSnapshot(stored: Stored, needed: readonly SnapshotName[]): SnapshotName | undefined {
  const names = stored.map(({ subject, stage }) => `${subject}/${stage}`);
  return needed.find((name) => !names.includes(name));
}

/** Why no order of operations leads to this call, if none does. */
export function lifecycleFault(call: CallState, stored: Stored): string | undefined {
  const isFinished = call.status === "finished";
  if (isFinished !== (call.finishedAtMs !== null))
    return `is ${call.status} but has ${isFinished ? "no" : "an"} end time`;
  const hasOutcome = call.isError !== null && call.executed !== null;
  if (!hasOutcome && (isFinished || (call.isError ?? call.executed) !== null))
    return "has an incomplete outcome";
  const missing = missingSnapshot(stored, [
    "input/before",
    "input/after",
    ...(call.executed ? snapshotsBeforeResult(call.requiresStreams) : []),
    ...(stored.some(({ subject }) => subject === "stdout" || subject === "stderr") ? STREAMS : []),
    ...(hasOutcome ? (["result/after"] as const) : []),
  ]);
  return missing && `has no ${missing} snapshot`;
}
