import type { Stage, Subject } from "./model.ts";

export type SnapshotName = `${Subject}/${Stage}`;

const STREAMS: readonly SnapshotName[] = ["stdout/before", "stdout/after", "stderr/before", "stderr/after"];

/** What a call that ran must have before it takes the result that the model was given. */
export function snapshotsBeforeResult(requiresStreams: boolean): SnapshotName[] {
  return requiresStreams ? ["result/before", ...STREAMS] : ["result/before"];
}

export function missingSnapshot(
  stored: readonly { readonly subject: Subject; readonly stage: Stage }[],
  needed: readonly SnapshotName[],
): SnapshotName | undefined {
  return needed.find((name) => !stored.some(({ subject, stage }) => name === `${subject}/${stage}`));
}
