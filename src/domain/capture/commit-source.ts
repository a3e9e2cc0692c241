/** Commits an output, and gives its shortened form only once the source that the marker names is durable. */
import type { OutputFiles } from "../../ports/output-files.ts";
import type { StoredResult } from "../archive/stored-result.ts";
import { isRejection } from "./archive-link.ts";
import type { CallRecord } from "./call-record.ts";
import { fullOutputOf } from "./full-output.ts";
import { isOverCap, type Shortening, shortenFullOutput, shortenText, type Shown } from "./shorten-result.ts";
import type { ToolOutput } from "./tool-call.ts";

export interface Source {
  readonly output: ToolOutput;
  readonly before: StoredResult;
  /** Absent when the result must stay as it is. */
  readonly shortening?: Shortening;
}

export async function commitSource(
  record: CallRecord,
  source: Source,
  files: OutputFiles,
): Promise<Shown | undefined> {
  const { output, before, shortening } = source;
  const file = fullOutputOf(output, files);
  if (file === undefined) return commitText(record, source);

  // The broker reads the file while we do.
  const committed = record.beforeWithFile(before, file);
  const shown = shortening && shortenFullOutput(shortening, output, files.chunks(file.path));
  await Promise.allSettled([shown]);
  const answer = await committed;
  if (answer.ok && !answer.fullOutputSkipped) return shown;
  return answer.ok || isRejection(answer) ? commitText(record, source) : undefined;
}

/** Only the text is waited for, so it goes first. One that is sure to be shortened commits while we summarise it. */
async function commitText(
  record: CallRecord,
  { output, before, shortening }: Source,
): Promise<Shown | undefined> {
  let committed = shortening && isOverCap(shortening, output) ? record.text(output) : undefined;
  let shown: Shown | undefined;
  try {
    shown = shortening && shortenText(shortening, output);
    if (shown) committed ??= record.text(output);
  } finally {
    void record.before(before);
  }
  return (await committed)?.ok ? shown : undefined;
}
