/** Decides what the model sees. Nothing here touches the archive, so a caller must commit the source first. */
import type { SourceName } from "../archive/model.ts";
import type { ShorteningKind } from "../archive/stored-result.ts";
import type { OutputLimits } from "../config/config.ts";
import { createShortener } from "../summary/shorten.ts";
import type { Ending, Shortened } from "../summary/shortener.ts";
import { type Policy, type Verdict, verdictOn } from "./policy.ts";
import { textOf, type ToolOutput, type ToolUse } from "./tool-call.ts";

export interface Shown {
  readonly kind: ShorteningKind;
  /** Stands for all text of the result, the host's notices included. */
  readonly text: string;
}

/** How to shorten one call's output. */
export interface Shortening extends Verdict {
  readonly limits: OutputLimits;
  readonly ref: string;
}

/** Undefined when the result is to stay as it is, whatever it holds. */
export function shorteningFor(
  use: ToolUse,
  output: ToolOutput,
  ref: string,
  policy: Policy,
): Shortening | undefined {
  const verdict = verdictOn(use, output, policy);
  return verdict && { ...verdict, limits: policy.config.output, ref };
}

/** What the model sees of an output that is known only as the host's text. */
export function shortenResult(
  use: ToolUse,
  output: ToolOutput,
  ref: string,
  policy: Policy,
): Shown | undefined {
  const shortening = shorteningFor(use, output, ref, policy);
  return shortening && shortenText(shortening, output);
}

export function shortenText(shortening: Shortening, output: ToolOutput): Shown | undefined {
  const shortener = createShortener(shortening.treatment, shortening.limits);
  shortener.write("result_text", Buffer.from(output.text));
  return shownOf(shortener.finish(endingOf(shortening, output)), "result_text");
}

/** The same for an output whose whole text the host saved. */
export async function shortenFullOutput(
  shortening: Shortening,
  output: ToolOutput,
  chunks: AsyncIterable<Uint8Array>,
  hostBytes?: number,
): Promise<Shown | undefined> {
  const shortener = createShortener(shortening.treatment, shortening.limits);
  for await (const chunk of chunks) shortener.write("source_output", chunk);
  const ending = endingOf(shortening, output, hostBytes);
  return shownOf(shortener.finish({ ...ending, completeness: "complete" }), "source_output");
}

export function isOverCap({ treatment, limits }: Shortening, output: ToolOutput): boolean {
  const cap = treatment.kind === "file-view" ? limits.file_view_cap_bytes : limits.cap_bytes;
  return cap > 0 && output.text.length > cap;
}

export function endingOf(
  { ref, outcome }: Shortening,
  { content, completeness, notices }: ToolOutput,
  hostBytes = Buffer.byteLength(textOf(content)),
): Ending {
  return { ref, outcome, completeness, notices, hostBytes };
}

function shownOf(shortened: Shortened | undefined, source: SourceName): Shown | undefined {
  const text = shortened?.texts[source];
  return shortened && text !== undefined ? { kind: shortened.kind, text } : undefined;
}
