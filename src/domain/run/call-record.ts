import type { ArchiveWriter } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import type { CallKey } from "../archive/model.ts";
import type { CaptureOperation, Receipt } from "../archive/operations.ts";
import type { StoredResult } from "../archive/stored-result.ts";
import { YarpError } from "../errors.ts";
import type { Shortened } from "../summary/shortener.ts";
import { BEGINNING_BYTES, type HeldOutput, STREAMS } from "./held-output.ts";

/** Long enough for a broker to start. */
const DEADLINE_MS = 5000;
/** A large output gets longer, as for a slow machine. */
const SLOWEST_BYTES_PER_MS = 5000;

export interface RecordPorts {
  readonly writer: ArchiveWriter;
  readonly clock: Clock;
}

/** The archive's side of a run. Its promises reject when the archive has not done what was asked. */
export interface CallRecord {
  readonly key: CallKey;
  /** Bytes of the cap to leave for what a host adds. */
  readonly reservedBytes: number;
  /** Gives the call's reference. */
  begin(): Promise<string>;
  /** Completes a call whose output is in the archive, or could not be put there. */
  finish(results: Results): Promise<void>;
}

export interface Results {
  readonly before: StoredResult;
  readonly after: StoredResult;
}

async function commit(writer: ArchiveWriter, operation: CaptureOperation, bytes = 0): Promise<Receipt> {
  const answer = await writer.send(operation, DEADLINE_MS + Math.ceil(bytes / SLOWEST_BYTES_PER_MS));
  if (!answer.ok) throw new YarpError("io", answer.error);
  return answer;
}

/** A call that a host has begun, and will finish. */
export function joinedCall(
  key: CallKey,
  lookUpRef: (key: CallKey) => Promise<string | undefined>,
): CallRecord {
  return {
    key,
    reservedBytes: 256,
    async begin() {
      const ref = await lookUpRef(key);
      if (ref === undefined)
        throw new YarpError("data", "the archive has no call by these --archive-* flags");
      return ref;
    },
    finish: async () => {},
  };
}

/** A call of agent `shell`, which has one session a day. */
export function ownCall(
  { command, account, workingDirectory }: { command: string; account: string; workingDirectory?: string },
  { writer, clock }: RecordPorts,
): CallRecord {
  const startedAtMs = clock.now();
  const session = {
    agent: "shell",
    account,
    sourceSessionId: new Date(startedAtMs).toISOString().slice(0, 10),
  };
  const sourceCallId = `${startedAtMs}-${Math.random().toString(36).slice(2)}`;
  const key = { session, sourceCallId };
  return {
    key,
    reservedBytes: 0,
    async begin() {
      const { archiveRef: ref } = await commit(writer, {
        operation: "begin_call",
        session: { ...session, startedAtMs },
        call: { sourceCallId, toolName: "bash", workingDirectory, startedAtMs, requiresStreams: false },
        inputBefore: { command },
        inputAfter: { command },
        capturedAtMs: startedAtMs,
      });
      if (ref === undefined) throw new YarpError("io", "the broker gave no reference");
      return ref;
    },
    async finish({ before, after }) {
      const now = clock.now();
      await Promise.all([
        commit(writer, { operation: "result_before", ...key, result: before, capturedAtMs: now }),
        commit(writer, {
          operation: "finish_call",
          ...key,
          result: after,
          isError: after.isError,
          requirePreResult: true,
          finishedAtMs: now,
        }),
      ]);
    },
  };
}

export async function commitStreams(
  key: CallKey,
  held: HeldOutput,
  shortened: Shortened | undefined,
  { writer, clock }: RecordPorts,
): Promise<void> {
  const [stdout, stderr] = [held.spools.stdout.describe(), held.spools.stderr.describe()];
  const streams = { ...key, stdout, stderr, capturedAtMs: clock.now() };
  const operation: CaptureOperation = shortened
    ? { operation: "capture_streams", ...streams, shown: shortened.texts }
    : { operation: "capture_passthrough_streams", ...streams };
  const { streamsSkipped } = await commit(writer, operation, stdout.bytes + stderr.bytes);
  if (streamsSkipped) throw new YarpError("data", "a stream passed the limit of 64 MiB after compression");
}

export function resultsOf(held: HeldOutput, exitCode: number, shortened: Shortened | undefined): Results {
  const beginnings = STREAMS.map((stream) => held.beginnings[stream]);
  const result = (text: string): StoredResult => ({
    content: [{ type: "text", text }],
    isError: exitCode !== 0,
    exitCode,
  });
  const before = result(Buffer.concat(beginnings).toString("utf8", 0, BEGINNING_BYTES));
  if (shortened === undefined) return { before, after: before };
  const shown = STREAMS.map((stream, at) => shortened.texts[stream] ?? String(beginnings[at]));
  return { before, after: { ...result(shown.join("")), shortening: shortened.kind } };
}
