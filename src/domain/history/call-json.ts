import type { PastCall } from "./past-call.ts";
import type { OriginalPart } from "./original.ts";

/** JSON that cannot drive a terminal: `JSON.stringify` leaves DEL and the C1 controls as they are. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
}

/** Any integer may have been stored as a time, and not every one is a date. */
export function isoTime(ms: number | null): string | null {
  return ms === null ? null : new Date(ms).toJSON();
}

/** The keys that `history --json`, `show --json` and `archive export` share. */
export function callFields(record: PastCall): Record<string, unknown> {
  const { call } = record;
  return {
    ref: call.ref,
    startedAt: isoTime(call.startedAtMs),
    finishedAt: isoTime(call.finishedAtMs),
    agent: call.session.agent,
    session: call.session.sourceSessionId,
    model: call.model,
    directory: call.workingDirectory,
    tool: call.toolName,
    command: record.command,
    status: record.status,
    exitCode: record.exitCode,
    isError: call.isError ?? false,
    nested: record.nested,
    shortening: record.shortening,
    bytesBefore: record.bytesBefore,
    bytesAfter: record.bytesAfter,
  };
}

/** One line of `archive export`, in pieces, so that an output of any size passes in flat memory. */
export async function* exportLine(
  record: PastCall,
  original: readonly OriginalPart[],
): AsyncGenerator<string> {
  const fields = {
    ...callFields(record),
    input: record.input,
    shown: record.shortening === null ? null : record.shownText,
    outputCompleteness: original[0]?.completeness,
  };
  yield `${jsonText(fields).slice(0, -1)},"output":"`;
  for (const part of original) {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    for await (const chunk of part.chunks())
      yield jsonText(decoder.decode(chunk, { stream: true })).slice(1, -1);
    yield decoder.decode();
  }
  yield '"}\n';
}
