import type {
  ArchiveRows,
  CallOutcome,
  CallRow,
  NewSnapshot,
  SnapshotRow,
} from "../../ports/archive-store.ts";
import { missingSnapshot, type SnapshotName, snapshotsBeforeResult } from "./lifecycle.ts";
import type { CallKey } from "./model.ts";
import type { BeginCall, FinishCall, Receipt, StageResult, UpdateFinalResult } from "./operations.ts";
import type { Prepared } from "./prepare.ts";
import { RequestRejected } from "./rejection.ts";

/** A call as the transaction finds it, with the snapshots that a request brings. */
interface Change {
  readonly rows: ArchiveRows;
  readonly call: CallRow;
  readonly stored: readonly SnapshotRow[];
  readonly snapshots: readonly NewSnapshot[];
}

/**
 * Writes a prepared operation, within the caller's savepoint. An exact repeat changes nothing and gives the
 * same receipt; anything else that contradicts the rows throws `RequestRejected`, after which the caller
 * must roll the savepoint back.
 */
export function apply({ operation, snapshots }: Prepared, rows: ArchiveRows): Receipt {
  if (operation.operation === "begin_call") return beginCall(operation, snapshots, rows);
  const change = changeTo(operation, snapshots, rows);
  switch (operation.operation) {
    case "result_before":
      return resultBefore(change, typeof operation.fullOutputPath === "string");
    case "result_text":
      addOrMatch(change);
      return { archiveRef: change.call.archiveRef };
    case "capture_streams":
    case "capture_passthrough_streams":
      return captureStreams(change);
    case "stage_result":
      return stageResult(change, operation);
    case "update_final_result":
      return updateFinalResult(change, operation);
    case "finish_call":
      return finishCall(change, operation);
  }
}

function changeTo(key: CallKey, snapshots: readonly NewSnapshot[], rows: ArchiveRows): Change {
  const call = rows.findCall(key);
  if (call === undefined) throw new RequestRejected("the tool call is not in the archive");
  return { rows, call, stored: rows.snapshotsOf(call.id), snapshots };
}

function beginCall(
  { session, call }: BeginCall,
  snapshots: readonly NewSnapshot[],
  rows: ArchiveRows,
): Receipt {
  const added = rows.addCall(rows.saveSession(session), call);
  if (added !== undefined) {
    rows.addSnapshots(added.id, snapshots);
    return { archiveRef: added.archiveRef };
  }
  const change = changeTo({ session, sourceCallId: call.sourceCallId }, snapshots, rows);
  const texts = ["toolName", "provider", "model", "workingDirectory"] as const;
  const changed =
    texts.find((field) => change.call[field] !== (call[field]?.toWellFormed() ?? null)) ??
    (["startedAtMs", "requiresStreams"] as const).find((field) => change.call[field] !== call[field]);
  if (changed !== undefined) throw conflict(`different metadata (${changed})`);
  addOrMatch(change);
  return { archiveRef: change.call.archiveRef };
}

function resultBefore(change: Change, namesFile: boolean): Receipt {
  const hasFile = (snapshots: readonly SnapshotRow[]): boolean =>
    snapshots.some(({ subject }) => subject === "source_output");
  if (hasFile(change.stored) && !hasFile(change.snapshots))
    throw conflict("different source_output/before content");
  addOrMatch(change);
  return namesFile && !hasFile(change.snapshots) ? { fullOutputSkipped: true } : {};
}

function captureStreams(change: Change): Receipt {
  if (change.snapshots.length > 0) {
    addOrMatch(change);
    return {};
  }
  if (change.stored.some(({ subject }) => subject === "stdout")) throw conflict("different streams");
  change.rows.waiveStreams(change.call.id);
  return { streamsSkipped: true };
}

function stageResult(change: Change, { isError }: StageResult): Receipt {
  const { call } = change;
  if (call.status === "finished") throw new RequestRejected("the tool call is already finished");
  requireSnapshots(change, snapshotsBeforeResult(call.requiresStreams));
  if (call.isError !== null && call.isError !== isError) throw conflict("a different outcome (isError)");
  addOrMatch(change);
  change.rows.setOutcome(call.id, { status: "started", isError, executed: true, finishedAtMs: null });
  return {};
}

function updateFinalResult(change: Change, { isError, finishedAtMs }: UpdateFinalResult): Receipt {
  const { rows, call, stored, snapshots } = change;
  requireSnapshots(change, [...snapshotsBeforeResult(call.requiresStreams), "result/after"]);
  const outcome = { status: "finished", isError, executed: true, finishedAtMs } as const;
  if (call.status === "finished") return finish(change, outcome);
  const superseded = stored.find((old) =>
    snapshots.some((next) => samePlace(old, next) && !sameContent(old, next)),
  );
  if (superseded !== undefined) rows.deleteSnapshot(call.id, superseded);
  return finish({ ...change, stored: stored.filter((old) => old !== superseded) }, outcome);
}

function finishCall(change: Change, { isError, finishedAtMs, requirePreResult }: FinishCall): Receipt {
  if (requirePreResult) requireSnapshots(change, snapshotsBeforeResult(change.call.requiresStreams));
  return finish(change, { status: "finished", isError, executed: requirePreResult, finishedAtMs });
}

function finish(change: Change, outcome: CallOutcome): Receipt {
  const { rows, call } = change;
  addOrMatch(change);
  if (call.status === "started") {
    rows.setOutcome(call.id, outcome);
    return {};
  }
  const changed = (["isError", "executed", "finishedAtMs"] as const).find(
    (field) => call[field] !== outcome[field],
  );
  if (changed !== undefined) throw conflict(`a different outcome (${changed})`);
  return {};
}

/** A snapshot is written once. It may be sent again with the same content, and its first time stays. */
function addOrMatch({ rows, call, stored, snapshots }: Change): void {
  const fresh = snapshots.filter((snapshot) => {
    const old = stored.find((candidate) => samePlace(candidate, snapshot));
    if (old === undefined) return true;
    if (sameContent(old, snapshot)) return false;
    throw conflict(`different ${snapshot.subject}/${snapshot.stage} content`);
  });
  rows.addSnapshots(call.id, fresh);
}

function requireSnapshots({ stored }: Change, needed: readonly SnapshotName[]): void {
  const missing = missingSnapshot(stored, needed);
  if (missing !== undefined) throw new RequestRejected(`the tool call has no ${missing} snapshot yet`);
}

function samePlace(left: SnapshotRow, right: SnapshotRow): boolean {
  return left.subject === right.subject && left.stage === right.stage;
}

function sameContent(left: SnapshotRow, right: SnapshotRow): boolean {
  return (
    left.completeness === right.completeness &&
    Buffer.compare(left.payload.sha256, right.payload.sha256) === 0
  );
}

function conflict(what: string): RequestRejected {
  return new RequestRejected(`conflict: the tool call was already stored with ${what}`);
}
