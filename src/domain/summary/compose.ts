import type { SourceName } from "../archive/model.ts";
import type { OutputLimits } from "../config/config.ts";
import { tailWithin } from "../text/clip.ts";
import { picksFor } from "./evidence.ts";
import type { Sample } from "./line.ts";
import { render } from "./render.ts";
import { select } from "./selection.ts";
import type { Ending, Shortened } from "./shortener.ts";
import type { Terms } from "./terms.ts";

export interface Source {
  readonly name: SourceName;
  readonly sample: Sample;
}

export interface Composition {
  readonly texts: Shortened["texts"];
  /** Everything that the model gets, with the sources that stay as they are. */
  readonly bytes: number;
}

/** About what the marker with the commands takes. */
const [MARKER_BYTES, VIEW_MARKER_BYTES] = [230, 260];
const BYTES_PER_RANGE = 700;

/** Fits the sources of one result, their markers and the host's notices into one budget. */
export function compose(
  sources: readonly Source[],
  terms: Terms,
  ending: Ending,
  limits: OutputLimits,
): Composition {
  const { ref, completeness, outcome, reservedBytes = 0 } = ending;
  const largest = Math.max(...sources.map(({ sample }) => sample.totalBytes));
  const isSmall = ({ sample }: Source): boolean =>
    sample.totalBytes < largest && wholeBytes(sample) <= MARKER_BYTES;
  const long = sources.filter((source) => !isSmall(source));
  const notices = ending.notices && `\n${tailWithin(ending.notices, Math.min(terms.maxBytes, 2 ** 20) >> 1)}`;
  const fixedBytes = sources
    .filter(isSmall)
    .reduce((sum, { sample }) => sum + wholeBytes(sample), reservedBytes + Buffer.byteLength(notices));
  const view = terms.file && { fileOffset: (terms.file.firstLine ?? 1) - 1 };
  const isPartial = long.some(({ sample }) => sample.lines.length < sample.totalLines);
  const picks = long.flatMap(({ sample }) => picksFor(sample.lines, terms, outcome));
  picks.sort((one, other) => other.worth - one.worth);
  const mostRanges = Math.min(12, Math.ceil(terms.maxBytes / BYTES_PER_RANGE));

  let room = terms.maxBytes - fixedBytes - long.length * (view ? VIEW_MARKER_BYTES : MARKER_BYTES);
  for (;;) {
    const shown = select(picks, { bytes: room, view, isPartial });
    const drafts = long.map(({ name, sample }) => {
      const setting = { ref, source: name, completeness, limits, view, mostRanges };
      const text = render(sample, shown, setting) + endOf(name, notices);
      return { name, text, bytes: Buffer.byteLength(text), whole: wholeBytes(sample) };
    });
    // Beside a stream that gains, one that does not stays as it is.
    const gaining = drafts.filter(({ bytes, whole }) => bytes < whole);
    const changed = gaining.length > 0 ? gaining : drafts;
    const texts = Object.fromEntries(
      changed.map((draft) => [draft.name, draft === changed.at(-1) ? draft.text + notices : draft.text]),
    );
    const bytes = drafts.reduce(
      (sum, draft) => sum + (changed.includes(draft) ? draft.bytes : draft.whole),
      fixedBytes,
    );
    if (bytes <= terms.maxBytes || room <= 0) return { texts, bytes };
    room -= Math.max(bytes - terms.maxBytes, room >> 6);
  }
}

/** A stream is printed as it is, and what follows it must start on a new line. */
function endOf(name: SourceName, notices: string): string {
  return !notices && (name === "stdout" || name === "stderr") ? "\n" : "";
}

/** The size of a source as text, in which each invalid byte takes three. */
function wholeBytes({ lines, totalBytes }: Sample): number {
  if (totalBytes > 2 ** 16) return totalBytes;
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line.raw) + 1, 0);
}
