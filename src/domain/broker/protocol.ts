import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { ArchiveOperation } from "../archive/operations.ts";
import { YarpError } from "../errors.ts";

export type { Valid as Envelope } from "./envelope.schema.ts";
export type { Valid as Hello } from "./hello.schema.ts";
export type { BrokerStatus, Valid as Reply } from "./reply.schema.ts";

export const HANDSHAKE_SCHEMA = "yarp.archive-broker.v1";
const MAX_ERROR_CHARS = 800;

export type Failure = Extract<Acknowledgement, { ok: false }>;

export function failure(cause: Failure["cause"], error: string): Failure {
  return { ok: false, cause, error: error.slice(0, MAX_ERROR_CHARS) };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new YarpError("data", "the frame is not valid JSON");
  }
}

/** Operations with one key are applied one at a time, in order. */
export function orderKeyOf(operation: ArchiveOperation): string {
  if (!("session" in operation)) return "maintenance";
  const { agent, account, sourceSessionId } = operation.session;
  const { sourceCallId } = operation.operation === "begin_call" ? operation.call : operation;
  return JSON.stringify([agent, account, sourceSessionId, sourceCallId]);
}
