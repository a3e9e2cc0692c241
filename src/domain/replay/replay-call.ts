import type { PastCall } from "../../ports/transcripts.ts";
import type { Policy } from "../capture/policy.ts";
import { shortenResult } from "../capture/shorten-result.ts";
import type { Config } from "../config/config.ts";
import { isExcluded } from "../shell/exclusion.ts";

/** As long as a real reference, so that sizes come out as they would live. */
const NO_REF = "yr_00000000000000000000000000000000";

export interface ReplaySettings extends Policy {
  readonly config: Config;
  readonly home: string | undefined;
}

/** What the model would have seen in the place of a result. Undefined if it would have stayed as it was. */
export function replayCall(call: PastCall, policy: ReplaySettings): string | undefined {
  const { enabled, exclude } = policy.config.archive;
  if (!enabled || isExcluded(call, exclude, policy.home)) return undefined;
  return shortenResult(call.use, call.output, NO_REF, policy)?.text;
}
