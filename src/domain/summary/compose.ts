import type { SourceName } from "../archive/model.ts";
import type { OutputLimits } from "../config/config.ts";
import { tailWithin } from "../recovery/clip.ts";
import { picksFor } from "./evidence.ts";
import type { Sample } from "./line.ts";
import { render } from "./render.ts";
import { select, type Selection } from "./selection.ts";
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
  const picks = long.flatMap(({ sample }) => picksFor(sample, terms, outcome));
  picks.sort((one, other) => other.worth - one.worth);
  const mostRanges = Math.min(12, Math.ceil(terms.maxBytes / BYTES_PER_RANGE));

  let room = terms.maxBytes - fixedBytes - long.length * (view ? VIEW_MARKER_BYTES : MARKER_BYTES);
  for (;;) {
    const shown = select(picks, { bytes: room, view, isPartial });
    const texts: Partial<Record<SourceName, string>> = {};
    let bytes = fixedBytes;
    for (const { name, sample } of long) {
      const staysWhole = long.length > 1 && isWhole(sample, shown) && sample.totalBytes < largest;
      const setting = { ref, source: name, completeness, limits, view, mostRanges };
      const text = staysWhole ? undefined : render(sample, shown, setting) + endOf(name, notices);
      bytes += text === undefined ? wholeBytes(sample) : Buffer.byteLength(text);
      if (text !== undefined) texts[name] = text;
    }
    const last = long.findLast(({ name }) => name in texts)?.name;
    if (last) texts[last] += notices;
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

function isWhole({ lines, totalLines }: Sample, shown: Selection): boolean {
  return lines.length === totalLines && lines.every((line) => shown.get(line)?.text === line.raw);
}
