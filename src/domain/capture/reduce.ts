/** `yarp result-reduce`: what the model should see, for an adapter that does its own archiving. */
import type { ArchiveReader } from "../../ports/archive-reader.ts";
import type { Completeness } from "../archive/model.ts";
import { YarpError } from "../errors.ts";
import { findCall } from "../recovery/find-call.ts";
import type { Policy } from "./policy.ts";
import type { Valid as ReduceRequest } from "./reduce-request.schema.ts";
import { shortenFullOutput, shorteningFor, shortenResult } from "./shorten-result.ts";
import { type ToolOutput, withText } from "./tool-call.ts";

export type Reduction =
  | { readonly changed: false; readonly needsResultText: false }
  | {
      readonly changed: true;
      readonly content: string;
      readonly source: "result_text" | "source_output";
      readonly sourceCompleteness: Completeness;
      /** The adapter must commit its text as `result_text` before it shows `content`. */
      readonly needsResultText: boolean;
    };

const UNCHANGED: Reduction = { changed: false, needsResultText: false };

export async function reduce(
  request: ReduceRequest,
  policy: Policy,
  reader: () => ArchiveReader,
): Promise<Reduction> {
  const { command, text, isError, archiveRef, sourceCompleteness } = request;
  const use = { kind: "shell", command } as const;
  const output: ToolOutput = {
    content: withText([], text),
    isError,
    exitCode: request.exitCode ?? undefined,
    text,
    completeness: sourceCompleteness,
    notices: "",
  };
  if (!request.preferArchiveSource) {
    const content = shortenResult(use, output, archiveRef, policy)?.text;
    if (content === undefined) return UNCHANGED;
    return { changed: true, content, source: "result_text", sourceCompleteness, needsResultText: true };
  }

  const saved = findCall(reader(), archiveRef).snapshots["source_output/before"];
  if (saved === undefined) throw new YarpError("data", `the call ${archiveRef} has no source_output`);
  const shortening = shorteningFor(use, output, archiveRef, policy);
  // The saved output takes the place of `text` altogether, whose size then says nothing.
  const bytes = reader().byteLength(saved);
  const content =
    shortening && (await shortenFullOutput(shortening, output, reader().chunks(saved), bytes))?.text;
  if (content === undefined) return UNCHANGED;
  return {
    changed: true,
    content,
    source: "source_output",
    sourceCompleteness: "complete",
    needsResultText: false,
  };
}
