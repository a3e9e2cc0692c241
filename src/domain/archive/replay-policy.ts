import type { ArchiveOperation } from "./operations.ts";

/** What a client may do when the connection is lost before the acknowledgement. */
export type ReplayPolicy = "SafeReplay" | "UnknownOnDisconnect";

const POLICIES: Readonly<Record<ArchiveOperation["operation"], ReplayPolicy>> = {
  begin_call: "SafeReplay",
  result_before: "SafeReplay",
  result_text: "SafeReplay",
  stage_result: "SafeReplay",
  update_final_result: "SafeReplay",
  finish_call: "SafeReplay",
  capture_streams: "SafeReplay",
  capture_passthrough_streams: "SafeReplay",
  forget: "SafeReplay",
  // No row records how many calls a prune deleted.
  prune_before: "UnknownOnDisconnect",
};

export function replayPolicyOf({ operation }: Pick<ArchiveOperation, "operation">): ReplayPolicy {
  return POLICIES[operation];
}
