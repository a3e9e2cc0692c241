/** Works out which lines of an original the model saw, from the shown text alone, whoever shortened it. */
import { printable, stripAnsi } from "../text/control-codes.ts";
import type { Chunks } from "./original.ts";
import { plainLines } from "./output-text.ts";

export interface LeftOut {
  readonly lines: number;
  /** Lines that the model did not see whole, as inclusive ranges in order. */
  readonly ranges: readonly (readonly [number, number])[];
}

interface ShownLine {
  /** The original's lines that read the same: the first and the latest, where there are very many. */
  readonly places: number[];
  number?: number | undefined;
}

const NUMBERED = /^\s*L?(\d+)[:|] ?/;
const PLACES_KEPT = 4096;

/** Places lines that occur more than once by their neighbours, since shown lines come in runs. */
function placeRepeats(shown: readonly ShownLine[], taken: Set<number>): void {
  const place = (line: ShownLine, number: number | undefined): void => {
    if (number === undefined || line.number !== undefined || taken.has(number)) return;
    if (!line.places.includes(number)) return;
    line.number = number;
    taken.add(number);
  };
  const followRuns = (lines: readonly ShownLine[], step: number, edge: number | undefined): void => {
    let previous = edge;
    for (const line of lines) {
      place(line, previous === undefined ? undefined : previous + step);
      previous = line.number;
    }
  };
  for (const line of shown) if (line.places.length === 1) place(line, line.places[0]);
  followRuns(shown, 1, 0);
  followRuns(shown.toReversed(), -1, undefined);
  for (const line of shown) place(line, line.number ?? line.places.findLast((number) => !taken.has(number)));
}

export async function leftOut(original: Chunks, shownText: string): Promise<LeftOut> {
  const places = new Map<string, number[]>();
  const quoted = new Map<number, string>();
  const shown = stripAnsi(shownText)
    .replace(/\n$/, "")
    .split("\n")
    .map((line): ShownLine => {
      const text = line.trim();
      const numbered = NUMBERED.exec(line);
      if (numbered) quoted.set(Number(numbered[1]), line.slice(numbered[0].length).trim());
      if (!places.has(text)) places.set(text, []);
      return { places: places.get(text) ?? [] };
    });
  const taken = new Set<number>();
  let lines = 0;
  for await (const batch of plainLines(original)) {
    for (const text of batch.map((line) => line.trim())) {
      if (quoted.get(++lines) === text) taken.add(lines);
      const same = places.get(text);
      if (same !== undefined && same.push(lines) > 3 * PLACES_KEPT) same.splice(PLACES_KEPT, PLACES_KEPT);
    }
  }
  placeRepeats(shown, taken);
  const ranges: [number, number][] = [];
  let next = 1;
  for (const number of [...[...taken].toSorted((a, b) => a - b), lines + 1]) {
    if (number > next) ranges.push([next, number - 1]);
    next = number + 1;
  }
  return { lines, ranges };
}

/** The lines in `ranges`, each after its source and number as `yarp search` prints them. */
export async function* omittedLines(
  source: string,
  original: Chunks,
  ranges: LeftOut["ranges"],
): AsyncGenerator<string> {
  let [number, at] = [0, 0];
  for await (const batch of plainLines(original)) {
    let text = "";
    for (const line of batch) {
      if (++number > (ranges[at]?.[1] ?? Infinity)) at++;
      if (number >= (ranges[at]?.[0] ?? Infinity)) text += `${source}:${number}:${printable(line)}\n`;
    }
    yield text;
  }
}
