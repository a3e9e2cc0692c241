import type { ArchiveOperation } from "../archive/operations.ts";
import { flag, integer, record, text } from "./schema-parts.ts";

export type Valid = ArchiveOperation & { readonly requestId: number; readonly schemaVersion: 1 };

const json = {};
const time = integer(Number.MIN_SAFE_INTEGER);
const digits = { type: "string", pattern: "^\\d+$" };
const textOrNull = { type: ["string", "null"] };

// YARP 0.2.1 ignored unknown fields in these two, and its adapters may send some.
const session = {
  ...record(
    { agent: text, account: text, sourceSessionId: text },
    { startedAtMs: { ...time, type: ["integer", "null"] } },
  ),
  additionalProperties: true,
};
const call = {
  ...record(
    { sourceCallId: text, toolName: text, startedAtMs: time, requiresStreams: flag },
    { provider: textOrNull, model: textOrNull, workingDirectory: textOrNull },
  ),
  additionalProperties: true,
};

const key = { session, sourceCallId: text };
const result = { ...key, result: json, isError: flag };
const spool = record({ path: text, device: digits, inode: digits, bytes: integer(0) });
const streams = { ...key, stdout: spool, stderr: spool, capturedAtMs: time };

const FIELDS: Record<ArchiveOperation["operation"], [required: object, optional?: object]> = {
  begin_call: [{ session, call, inputBefore: json, inputAfter: json, capturedAtMs: time }],
  result_before: [{ ...key, result: json, capturedAtMs: time }, { fullOutputPath: textOrNull }],
  result_text: [
    { ...key, text, sourceCompleteness: { enum: ["complete", "incomplete", "unknown"] }, capturedAtMs: time },
  ],
  stage_result: [{ ...result, capturedAtMs: time }],
  update_final_result: [{ ...result, finishedAtMs: time }],
  finish_call: [{ ...result, requirePreResult: flag, finishedAtMs: time }],
  capture_streams: [{ ...streams, shown: record({}, { stdout: text, stderr: text }) }],
  capture_passthrough_streams: [streams],
  prune_before: [{ beforeMs: time }],
  forget: [{ archiveRefs: { type: "array", items: { type: "string", pattern: "^yr_[0-9a-f]{32}$" } } }],
};

export const schema = {
  type: "object",
  properties: { operation: text },
  required: ["operation"],
  discriminator: { propertyName: "operation" },
  oneOf: Object.entries(FIELDS).map(([name, [required, optional]]) =>
    record(
      {
        operation: { const: name },
        requestId: integer(0, 2 ** 64),
        schemaVersion: { const: 1 },
        ...required,
      },
      optional,
    ),
  ),
};
