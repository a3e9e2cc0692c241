import { prepare, type Prepared, type Preparer } from "../archive/prepare.ts";
import { messageOf } from "../errors.ts";
import { failure } from "./protocol.ts";
import { decodeRequest, type DecodedRequest, type Purpose } from "./requests.ts";

export type PreparedRequest = DecodedRequest & { readonly prepared?: Prepared };

/**
 * Runs `decodeAndPrepare` outside the broker. Parsing cannot pause, and 100 MB of small objects would hold
 * every other client up for seconds, or use up the broker's heap. Never rejects.
 */
export type PrepareApart = (
  frame: Uint8Array,
  purpose: Purpose,
  signal: AbortSignal,
) => Promise<PreparedRequest>;

/** The snapshots have taken the place of these, so they need not travel back. */
const EMPTIED = { inputBefore: null, inputAfter: null, result: null, text: "", shown: {} };

export async function decodeAndPrepare(
  frame: Uint8Array,
  purpose: Purpose,
  preparer: Preparer,
): Promise<PreparedRequest> {
  const request = decodeRequest(frame, purpose);
  if ("refusal" in request || !("session" in request.operation)) return request;
  const { requestId } = request;
  try {
    const operation = { ...request.operation, ...EMPTIED };
    return { requestId, operation, prepared: { ...(await prepare(request.operation, preparer)), operation } };
  } catch (error) {
    return { requestId, refusal: failure("rejected", messageOf(error)) };
  }
}
