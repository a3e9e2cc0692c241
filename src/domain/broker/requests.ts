import type { ArchiveOperation, IngestOperation } from "../archive/operations.ts";
import { messageOf, YarpError } from "../errors.ts";
import { checked } from "../validation.ts";
import { failure, type Failure, parseJson } from "./protocol.ts";
import { validate } from "./request.validator.cjs";

const INGEST_OPERATIONS: Readonly<Record<IngestOperation["operation"], true>> = {
  begin_call: true,
  result_before: true,
  result_text: true,
  stage_result: true,
  update_final_result: true,
  finish_call: true,
};

let strictDecoder: InstanceType<typeof TextDecoder> | undefined;

export type Purpose = "write" | "ingest";

/** The `requestId` is given whenever the frame has a sound one, so that even a refusal can be matched. */
export type DecodedRequest = { readonly requestId: string | undefined } & (
  | { readonly operation: ArchiveOperation }
  | { readonly refusal: Failure }
);

export function decodeRequest(frame: Uint8Array, purpose: Purpose): DecodedRequest {
  let requestId: string | undefined;
  try {
    const text = textOf(frame);
    const fields = parseJson(text) as Record<string, unknown> | null;
    requestId = digitsOf(fields?.requestId, text);
    // Our own client sends an unchanged input once.
    if (purpose === "write" && fields?.operation === "begin_call" && !("inputAfter" in fields)) {
      fields.inputAfter = fields.inputBefore;
    }
    const operation = checked(validate, fields, "request");
    if (purpose === "ingest" && !(operation.operation in INGEST_OPERATIONS)) {
      throw new YarpError("data", "invalid request: unknown operation");
    }
    return { requestId, operation };
  } catch (error) {
    return { requestId, refusal: failure("rejected", messageOf(error)) };
  }
}

/** A byte that is not UTF-8 is refused, as replacing it would store something other than what was sent. */
function textOf(frame: Uint8Array): string {
  try {
    return (strictDecoder ??= new TextDecoder("utf-8", { fatal: true })).decode(frame);
  } catch {
    throw new YarpError("data", "the frame is not valid UTF-8");
  }
}

function digitsOf(requestId: unknown, text: string): string | undefined {
  if (typeof requestId !== "number" || !Number.isInteger(requestId)) return undefined;
  if (requestId < 0 || requestId > 2 ** 64) return undefined;
  if (Number.isSafeInteger(requestId)) return String(requestId);
  // Parsing has rounded it, so its digits are taken from the text.
  const exact = JSON.parse(text, (key, value: unknown, context?: { source?: string }) =>
    key === "requestId" ? context?.source : value,
  ) as { requestId: string };
  return /^\d+$/.test(exact.requestId) ? exact.requestId : String(requestId);
}
