import { indentOf, type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";

const FIELD = /^ +("[^"]{1,40}"): ("[^"]{0,24}"|true|false),?$/;
const [LEAST_RECORDS, MOST_VALUES, RARE] = [10, 6, 3];
const RECORD_LINES = 20;

/** In indented JSON, the records in which a field that seldom varies has a rare value, each whole. */
export function oddRecordPicks(lines: readonly Line[]): Pick[] {
  const [keys, values, pairs] = [new Tally<string>(), new Tally<string>(), new Tally<string>()];
  const fields = lines.flatMap((line) => {
    const [, key, value] = FIELD.exec(opening(line)) ?? [];
    if (key === undefined) return [];
    keys.add(key);
    if (pairs.add(key + value) === 0) values.add(key);
    return [{ line, key, pair: key + value }];
  });
  return fields
    .filter(
      ({ key, pair }) =>
        keys.of(key) >= LEAST_RECORDS && values.of(key) <= MOST_VALUES && pairs.of(pair) <= RARE,
    )
    .map(({ line }) => ({
      lines: [line, ...siblings(line, "before"), ...siblings(line, "after")],
      worth: 1.2,
    }));
}

/** The lines on one side of a field, up to the brace of its record. */
function siblings(field: Line, side: "before" | "after"): Line[] {
  const lines: Line[] = [];
  for (let line = field[side]; line && lines.length < RECORD_LINES; line = line[side]) {
    lines.push(line);
    if (indentOf(line.text) < indentOf(field.text)) break;
  }
  return lines;
}
