import { excerptBytes, MAX_LINE_BYTES, showExcerpt } from "./excerpt.ts";
import { type RecoveryLimits, withinLimits } from "./limits.ts";
import type { Findings, FoundLine, Selection } from "./line-finder.ts";
import { type Range, readCommand } from "./read.ts";
import type { Source } from "./sources.ts";

export interface SourceFindings extends Findings {
  readonly source: Source;
}

export interface SearchResult {
  readonly ref: string;
  readonly asked: Pick<Selection, "before" | "after" | "maxResults">;
  readonly sources: readonly SourceFindings[];
}

/** How much of the findings is shown, for each source. */
interface Layout {
  readonly before: number;
  readonly after: number;
  readonly results: number;
}

const COMPLETE = { complete: "true", incomplete: "false", unknown: "unknown" } as const;
// Long lines share this much of each source, so that minified text does not fill the whole limit.
const TEXT_BYTES = 7168;
const MIN_LINE_BYTES = 512;

function runsOf(
  lines: readonly FoundLine[],
  joins: (run: FoundLine[], line: FoundLine) => boolean,
): FoundLine[][] {
  const runs: FoundLine[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run !== undefined && joins(run, line)) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

function linesShown(lines: readonly FoundLine[], { before, after, results }: Layout): FoundLine[] {
  const shown = lines.filter(({ selected }) => selected).slice(0, results);
  return lines
    .filter((line) =>
      shown.some(({ number }) => line.number >= number - before && line.number <= number + after),
    )
    .map((line) => ({ ...line, selected: shown.includes(line) }));
}

function lineWidth(lines: readonly FoundLine[], limits: RecoveryLimits): number {
  const sizes = lines.map(({ excerpt }) => excerptBytes(excerpt)).toSorted((a, b) => a - b);
  let [left, share] = [TEXT_BYTES, MAX_LINE_BYTES];
  for (const [at, size] of sizes.entries()) {
    share = Math.floor(left / (sizes.length - at));
    if (size > share) break;
    left -= size;
  }
  return Math.min(Math.max(share, MIN_LINE_BYTES), widestLine(limits));
}

function widestLine(limits: RecoveryLimits): number {
  return Math.min(MAX_LINE_BYTES, Math.floor(limits.recovery_cap_bytes / 4));
}

/** Ranges that `yarp read` will accept, for the selected lines of a group and what fits around them. */
function readableRanges(group: readonly FoundLine[], limits: RecoveryLimits): Range[] {
  const fits = (first: FoundLine, last: FoundLine): boolean =>
    withinLimits(last.end - first.start, last.number - first.number + 1, limits);
  return runsOf(group, ([first], line) => fits(first ?? line, line)).flatMap((run): Range[] => {
    const [first, last] = [run[0], run.at(-1)];
    if (first === undefined || last === undefined || !run.some(({ selected }) => selected)) return [];
    if (fits(first, last)) return [{ unit: "lines", from: first.number, to: last.number }];
    const length = Math.min(2 * MAX_LINE_BYTES, limits.recovery_cap_bytes);
    const from = Math.max(first.start, first.nearMatch - Math.floor(length / 4));
    return [{ unit: "bytes", from, to: Math.min(first.end, from + length) }];
  });
}

function sourceSection(
  { ref, asked }: SearchResult,
  { source, matches, lines }: SourceFindings,
  layout: Layout,
  limits: RecoveryLimits,
): string[] {
  const shown = linesShown(lines, layout);
  const showing = Math.min(matches, layout.results);
  const width = lineWidth(shown, limits);
  const groups = runsOf(shown, (run, line) => run.at(-1)?.number === line.number - 1);
  const quote = ({ number, selected, excerpt }: FoundLine): string =>
    [source.name, number, showExcerpt(excerpt, width)].join(selected ? ":" : "-");
  return [
    `[source=${source.name} complete=${COMPLETE[source.completeness]} matches=${matches} showing=${showing} before=${layout.before} after=${layout.after} max_results=${asked.maxResults}]`,
    ...separated(groups.map((group) => group.map(quote))),
    ...(matches > showing ? [`[yarp search: ${matches - showing} selected line(s) omitted]`] : []),
    ...groups
      .flatMap((group) => readableRanges(group, limits))
      .map((range) => `Read exact context: ${readCommand(ref, source.name, range)}`),
  ];
}

function separated(parts: readonly string[][]): string[] {
  return parts.flatMap((part, at) => (at === 0 ? part : ["--", ...part]));
}

/** From all that was asked for down to one bare line: context goes first, then matches. */
function shrinkingLayouts({ before, after, maxResults }: SearchResult["asked"]): Layout[] {
  const layouts: Layout[] = [];
  for (let context = Math.max(before, after); context > 0; context--) {
    layouts.push({ before: Math.min(before, context), after: Math.min(after, context), results: maxResults });
  }
  for (let results = maxResults; results > 0; results--) layouts.push({ before: 0, after: 0, results });
  return layouts;
}

function oneLine({ ref, sources }: SearchResult, limits: RecoveryLimits): string {
  const matches = sources.reduce((sum, found) => sum + found.matches, 0);
  const [first] = sources.flatMap(({ source: { name }, lines }) =>
    lines.flatMap((line) =>
      readableRanges([line], limits).map(
        (range) => `first=${name}:${line.number}; read=${readCommand(ref, name, range)}`,
      ),
    ),
  );
  return `[yarp search: ref=${ref}; matches=${matches}; showing=0; omitted=${matches}; ${first}]\n`;
}

/** The fullest text within the limits, for a result with at least one match. */
export function searchText(result: SearchResult, limits: RecoveryLimits): string {
  const layouts = shrinkingLayouts(result.asked);
  let fullest: string | undefined;
  // Bisects, beginning with the first layout, which nearly always fits.
  for (let [low, high, at] = [0, layouts.length, 0]; low < high; at = (low + high) >>> 1) {
    const sections = result.sources.map((found) =>
      sourceSection(result, found, layouts[at] as Layout, limits),
    );
    const lines = [`[yarp search: ref=${result.ref}]`, ...separated(sections)];
    const text = `${lines.join("\n")}\n`;
    if (withinLimits(Buffer.byteLength(text), lines.length, limits)) [fullest, high] = [text, at];
    else low = at + 1;
  }
  return fullest ?? oneLine(result, limits);
}
