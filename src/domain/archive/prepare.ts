import type { NewSnapshot } from "../../ports/archive-store.ts";
import type { EncodedPayload, PayloadEncoder } from "../../ports/payload-encoder.ts";
import type { SpoolReader } from "../../ports/spool-reader.ts";
import { canonicalJson, sameJson } from "./canonical-json.ts";
import { type Completeness, MAX_PAYLOAD_BYTES, mediaTypeOf, type Stage, type Subject } from "./model.ts";
import type { CaptureOperation, CapturePassthroughStreams, CaptureStreams } from "./operations.ts";
import { RequestRejected } from "./rejection.ts";

export interface Preparer {
  readonly encoder: PayloadEncoder;
  readonly spools: SpoolReader;
}

/** An operation with every byte that it will store. It can be applied again without reading anything. */
export interface Prepared {
  readonly operation: CaptureOperation;
  readonly snapshots: readonly NewSnapshot[];
  /** What it adds to a transaction. */
  readonly storedBytes: number;
}

interface Part {
  readonly subject: Subject;
  readonly stage: Stage;
  readonly payload: EncodedPayload;
  readonly completeness?: Completeness;
}

type Eventually<T> = T | Promise<T>;

/**
 * Does all of an operation's work that needs no lock. Most are small, and are ready at once; files and
 * long texts give a promise. Throws, or rejects with, `RequestRejected`.
 */
export function prepare(operation: CaptureOperation, preparer: Preparer): Eventually<Prepared> {
  const capturedAtMs = "capturedAtMs" in operation ? operation.capturedAtMs : operation.finishedAtMs;
  return andThen(partsOf(operation, preparer), (parts) => ({
    operation,
    snapshots: parts.map(({ subject, stage, payload, completeness = null }) => {
      const mediaType = mediaTypeOf(subject, payload.isUtf8);
      return { subject, stage, payload, completeness, capturedAtMs, mediaType };
    }),
    storedBytes: parts.reduce(
      (sum, { payload }, at) => (payload === parts[at - 1]?.payload ? sum : sum + payload.body.length),
      0,
    ),
  }));
}

function partsOf(operation: CaptureOperation, { encoder, spools }: Preparer): Eventually<Part[]> {
  switch (operation.operation) {
    case "begin_call": {
      const { inputBefore, inputAfter } = operation;
      return andThen(encodeJson(inputBefore, encoder), (before) =>
        andThen(sameJson(inputBefore, inputAfter) ? before : encodeJson(inputAfter, encoder), (after) => [
          { subject: "input", stage: "before", payload: before },
          { subject: "input", stage: "after", payload: after },
        ]),
      );
    }
    case "result_before":
      return andThen(encodeJson(operation.result, encoder), (payload) => {
        const result: Part = { subject: "result", stage: "before", payload };
        if (typeof operation.fullOutputPath !== "string") return [result];
        return andThen(encoder.encodeFile(spools.readFullOutput(operation.fullOutputPath)), (file) =>
          file ? [result, { subject: "source_output", stage: "before", payload: file }] : [result],
        );
      });
    case "result_text":
      return andThen(encoder.encodeText(operation.text), (payload) => {
        if (payload === undefined) throw new RequestRejected("the text is past the archive's payload limit");
        return [
          { subject: "result_text", stage: "before", payload, completeness: operation.sourceCompleteness },
        ];
      });
    case "stage_result":
    case "update_final_result":
    case "finish_call":
      return andThen(encodeJson(operation.result, encoder), (payload) => [
        { subject: "result", stage: "after", payload },
      ]);
    case "capture_streams":
    case "capture_passthrough_streams":
      return streamParts(operation, { encoder, spools });
  }
}

/** All four snapshots, or none if a stream is past the payload limit. */
async function streamParts(
  operation: CaptureStreams | CapturePassthroughStreams,
  { encoder, spools }: Preparer,
): Promise<Part[]> {
  if (Math.max(operation.stdout.bytes, operation.stderr.bytes) > MAX_PAYLOAD_BYTES) return [];
  const parts: Part[] = [];
  for (const subject of ["stdout", "stderr"] as const) {
    const shown = operation.operation === "capture_streams" ? operation.shown[subject] : undefined;
    const before = await encoder.encodeFile(spools.readSpool(operation[subject]));
    const after = shown === undefined ? before : await encoder.encodeText(shown);
    if (before === undefined || after === undefined) return [];
    parts.push({ subject, stage: "before", payload: before }, { subject, stage: "after", payload: after });
  }
  return parts;
}

/** A value past the payload limit is stored as a note that says so, and its call is kept. */
function encodeJson(value: unknown, encoder: PayloadEncoder): Eventually<EncodedPayload> {
  const json = canonicalJson(value);
  return andThen(
    encoder.encodeText(json),
    (payload) => payload ?? encodeJson({ notArchivedBytes: Buffer.byteLength(json) }, encoder),
  );
}

function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
