import type { Completeness, SourceName } from "../archive/model.ts";
import type { RecoveryLimits } from "../recovery/limits.ts";
import { readCommand } from "../recovery/read.ts";
import { isInStep } from "./formats/labels.ts";
import { type Line, opening, type Sample } from "./line.ts";
import type { View } from "./quotation.ts";
import { readableRanges } from "./ranges.ts";
import type { Selection } from "./selection.ts";

export interface Setting {
  readonly ref: string;
  readonly source: SourceName;
  readonly completeness: Completeness;
  readonly limits: RecoveryLimits;
  readonly view: View | undefined;
  /** How many commands a file view's marker has room for. */
  readonly mostRanges: number;
}

/** Omitted lines in a row, and the entries that list some of them. */
interface Gap {
  readonly from: number;
  readonly to: number;
  readonly entries: readonly string[];
}

/** The selected lines in the source's order, with a marker at every gap. The first says how to recover. */
export function render(sample: Sample, shown: Selection, setting: Setting): string {
  const pieces: (string | Gap)[] = [];
  let [next, entries, omitted] = [1, [] as string[], sample.totalLines];
  const closeGap = (to: number): void => {
    // Where every line is listed there is no gap to mark.
    if (entries.length > 0 && entries.length === to - next + 1 && !setting.view)
      pieces.push(entries.join("\n"));
    else if (to >= next) pieces.push({ from: next, to, entries });
    entries = [];
  };
  for (const line of sample.lines) {
    const quotation = shown.get(line);
    if (!quotation) continue;
    omitted--;
    if (quotation.listed) {
      entries.push(quotation.text);
      continue;
    }
    closeGap(line.number - 1);
    pieces.push(quotation.text);
    next = line.number + 1;
  }
  closeGap(sample.totalLines);

  const firstGap = pieces.find((piece) => typeof piece !== "string");
  const total = `${omitted} of ${sample.totalLines} lines`;
  const recovery = recoveryText(sample, shown, firstGap, setting);
  const rows = pieces.flatMap((piece) => {
    if (typeof piece === "string") return piece;
    if (setting.view) return viewGap(piece, setting.view, recovery);
    const range = `${piece.from}:${piece.to}${piece.entries.length > 0 ? " except the L-numbered lines" : ""}`;
    const more = piece === firstGap ? `; ${total} in all; ${recovery}` : "";
    return [`[yarp: omitted ${piece === firstGap ? "lines " : ""}${range}${more}]`, ...piece.entries];
  });
  if (!firstGap) {
    const isCut = [...shown.values()].some((quotation) => quotation.isCut);
    rows.push(
      `[yarp: omitted ${isCut ? "parts of long lines" : "no lines, only control codes"}; ${recovery}]`,
    );
  }
  return rows.join("\n");
}

function viewGap({ from, to, entries }: Gap, { fileOffset }: View, recovery: string): string[] {
  const inFile = fileOffset ? `, which are lines ${from + fileOffset}:${to + fileOffset} of the file` : "";
  const marker = `[yarp: NOT FILE CONTENT: omitted ${to - from + 1} lines, ${from}:${to}${inFile}; ${recovery}]`;
  if (entries.length === 0) return [marker];
  return [marker, "[yarp: outline of the omitted lines]", ...entries, "[yarp: end of outline]"];
}

function recoveryText(sample: Sample, shown: Selection, gap: Gap | undefined, setting: Setting): string {
  const { ref, source, view } = setting;
  const isMissing = (line: Line): boolean => {
    const quotation = shown.get(line);
    return !quotation || quotation.listed || quotation.isCut;
  };
  const missing = sample.lines.filter(isMissing);
  const first =
    (view ? undefined : missing.find((line) => line.number === gap?.from)) ?? missing[0] ?? sample.lines[0];
  const last = gap && !view ? gap.to : Math.max(missing.at(-1)?.number ?? 0, gap?.to ?? 0);
  const to = Math.max(last, first?.number ?? 0);
  const ranges = first ? readableRanges(first, to, setting.limits, view ? setting.mostRanges : 1) : [];
  const commands = ranges.map((range) => readCommand(ref, source, range));
  const final = ranges.at(-1);
  const end = missing.at(-1);
  const isReached = final?.to === (final?.unit === "lines" ? to : (end?.offset ?? 0) + (end?.bytes ?? 0));
  if (view && !isReached) commands.push(`and so on to line ${to}`);
  if (!view || !isReached) commands.push(`yarp search ${ref} '${samplePattern(missing)}'`);
  const warnings = setting.completeness === "incomplete" ? ["the source is incomplete"] : [];
  if ([...shown.keys()].some(isInStep)) warnings.push("each step is named on its first line only");
  return [...warnings, `ref=${ref}`, ...commands].join("; ");
}

const TELLING_WORD = /\b(?:FAIL(?:ED)?|ERROR|WARN|[Ee]rror(?=:)|[Ww]arning(?=:))\b/;
const WORD = /\b[A-Za-z]\w{2,23}/g;
const NUMBER = /\d{3,24}/g;
const SAMPLED_LINES = 300;

/** A pattern that finds something in the omitted lines, so that the command works as it stands. */
function samplePattern(missing: readonly Line[]): string {
  const text = missing.slice(0, SAMPLED_LINES).map(opening).join("\n");
  const start = text.slice(0, 400);
  const words = start.match(WORD) ?? start.match(NUMBER) ?? ["^"];
  return (
    TELLING_WORD.exec(text)?.[0] ?? words.reduce((one, other) => (other.length > one.length ? other : one))
  );
}
