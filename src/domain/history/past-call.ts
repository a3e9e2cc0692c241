import type { ArchivedCall, ArchiveReader, CallFilter } from "../../ports/archive-reader.ts";
import type { ShorteningKind } from "../archive/stored-result.ts";
import { firstLines } from "../recovery/read.ts";
import { sourcesOf } from "../recovery/sources.ts";
import { commandOf, jsonAt, type ResultView, viewOfResult } from "./stored-json.ts";

export type CallStatus = "ok" | "failed" | "refused" | "unfinished";

/** How a call ended, and what YARP did to its result. */
export interface CallEffect {
  readonly call: ArchivedCall;
  readonly status: CallStatus;
  readonly exitCode: number | null;
  /** The result went to a script, and reached no model. */
  readonly nested: boolean;
  readonly shownText: string;
  readonly shortening: ShorteningKind | null;
  /** The text that the model would have got without YARP, and the text that it got. */
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** `yarp run` shortened the output before any host saw it, so `bytesBefore` assumes the host's own cut. */
  readonly beforeIsAssumed: boolean;
}

export interface PastCall extends CallEffect {
  readonly input: unknown;
  readonly command: string | null;
}

/** The tightest limits that agent hosts put on a command's output by default. */
export const ASSUMED_HOST_CUT = { bytes: 30_000, lines: 2000 } as const;

function statusOf(call: ArchivedCall, exitCode: number | null): CallStatus {
  if (call.executed === false) return "refused";
  if (call.isError === null) return "unfinished";
  return call.isError || (exitCode ?? 0) !== 0 ? "failed" : "ok";
}

function streamsWereShortened({ snapshots }: ArchivedCall): boolean {
  return (["stdout", "stderr"] as const).some(
    (stream) => snapshots[`${stream}/before`]?.digest !== snapshots[`${stream}/after`]?.digest,
  );
}

async function bytesAfterHostCut(reader: ArchiveReader, call: ArchivedCall): Promise<number> {
  let head = Buffer.alloc(0);
  for (const { snapshot } of sourcesOf(call)) {
    for await (const chunk of reader.chunks(snapshot)) {
      head = Buffer.concat([head, chunk.subarray(0, ASSUMED_HOST_CUT.bytes - head.length)]);
      if (head.length === ASSUMED_HOST_CUT.bytes) break;
    }
  }
  return firstLines(head, ASSUMED_HOST_CUT.lines).bytes.length;
}

/** YARP 0.2.1 and other adapters record no kind. A change with no source behind it is not YARP's. */
function shorteningOf(call: ArchivedCall, shown: ResultView, changed: boolean): ShorteningKind | null {
  if (shown.shortening !== undefined) return shown.shortening;
  if (!changed || sourcesOf(call).length === 0) return null;
  return shown.text.includes("byte(s) capped at") ? "cap" : "summary";
}

export async function effectOf(reader: ArchiveReader, call: ArchivedCall): Promise<CallEffect> {
  const { "result/before": before, "result/after": after } = call.snapshots;
  const shown = viewOfResult(jsonAt(reader, after ?? before));
  const differs = before !== undefined && after !== undefined && before.digest !== after.digest;
  const host = differs ? viewOfResult(jsonAt(reader, before)) : shown;
  const wrapped = streamsWereShortened(call);
  const shortening = shorteningOf(call, shown, wrapped || host.text !== shown.text);
  const beforeIsAssumed = wrapped && shortening !== null;
  const exitCode = shown.exitCode ?? host.exitCode;
  return {
    call,
    status: statusOf(call, exitCode),
    exitCode,
    nested: shown.nested || host.nested,
    shownText: shown.text,
    shortening,
    bytesBefore: beforeIsAssumed ? await bytesAfterHostCut(reader, call) : Buffer.byteLength(host.text),
    bytesAfter: Buffer.byteLength(shown.text),
    beforeIsAssumed,
  };
}

/** Completes `CallFilter.failedOnly`, which only a call's result can settle. */
export function meetsFilter({ status }: CallEffect, { failedOnly }: CallFilter): boolean {
  return !failedOnly || status === "failed" || status === "refused";
}

export async function pastCallOf(reader: ArchiveReader, call: ArchivedCall): Promise<PastCall> {
  const input = jsonAt(reader, call.snapshots["input/before"]);
  return { input, command: commandOf(input), ...(await effectOf(reader, call)) };
}
