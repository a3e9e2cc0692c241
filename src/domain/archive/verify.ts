import type { ArchiveInspector, InspectedCall, InspectedPayload } from "../../ports/archive-inspector.ts";
import { lifecycleFault } from "./lifecycle.ts";
import { mediaTypeOf } from "./model.ts";

export interface VerifyObserver {
  fault(description: string): void;
  /** Called for each call and payload. */
  checked(): void;
}

const USES_CHECKED = 100;

/** Checks every call and payload, beyond what SQLite can. Returns how many calls are incomplete. */
export async function verifyRows(inspector: ArchiveInspector, observer: VerifyObserver): Promise<number> {
  let incomplete = 0;
  for (const call of inspector.calls()) {
    if (call.status === "started") incomplete += 1;
    const fault = lifecycleFault(call, call.snapshots) ?? mediaTypeFault(call);
    if (fault !== undefined) observer.fault(`call ${call.archiveRef} ${fault}`);
    observer.checked();
  }
  for await (const payload of inspector.payloads()) {
    const fault = payloadFault(payload, inspector);
    if (fault !== undefined) observer.fault(fault);
    observer.checked();
  }
  return incomplete;
}

function mediaTypeFault({ snapshots }: InspectedCall): string | undefined {
  const wrong = snapshots.find(
    ({ subject, mediaType }) =>
      mediaType !== mediaTypeOf(subject, true) && mediaType !== mediaTypeOf(subject, false),
  );
  return wrong && `has the wrong media type for ${wrong.subject}/${wrong.stage}`;
}

function payloadFault(
  { digest, isUsed, isUtf8, damage }: InspectedPayload,
  inspector: ArchiveInspector,
): string | undefined {
  if (!isUsed) return `payload ${digest} belongs to no call`;
  if (damage !== undefined) {
    const [use] = inspector.usesOf(digest, 1);
    return use ? `call ${use.archiveRef}, ${use.subject}: ${damage}` : damage;
  }
  if (isUtf8) return undefined;
  const asText = inspector
    .usesOf(digest, USES_CHECKED)
    .find(({ subject, mediaType }) => mediaType === mediaTypeOf(subject, true));
  return asText && `call ${asText.archiveRef} has ${asText.subject} marked as text, but it is not UTF-8`;
}
