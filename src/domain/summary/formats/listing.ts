import { type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";

const PATH = /^(?:[ A-Z?!]{2} |[AMDR]\d*\t)?[^\s:]*[/.][^\s:]*:?$/;
const LONG_FORM = /^[-dlcbps][-rwxsStT]{9}[@+.]? /;
const UNMERGED = /^(?:U[UAD]|[AD]U|AA|DD) /;
const TREE = /^[│| \u00a0]*[├└|`][─-]/;

export function isListed(line: Line): boolean {
  const text = opening(line);
  return (
    LONG_FORM.test(text) || TREE.test(text) || (text.length > 2 && !text.includes(" ", 3) && PATH.test(text))
  );
}

/** Every folder before a second entry of any, and the shallow before the deep. */
export function listingPicks(lines: readonly Line[], worth: number): Pick[] {
  const seen = new Tally<string>();
  let heading = "";
  return lines.flatMap((line): Pick[] => {
    const text = opening(line);
    if (text.endsWith(":")) heading = text;
    else if (!isListed(line) || / \.\.?$/.test(text)) return [];
    const folder = text === heading ? `${text}/` : heading + text.slice(0, text.lastIndexOf("/") + 1);
    const depth = TREE.exec(text)?.[0].length ?? folder.split("/").length;
    const ordinal = seen.add(folder) + Number(heading !== "" && text !== heading);
    const rank = TREE.test(text) ? depth : ordinal * 4 + depth;
    return [{ lines: [line], worth: UNMERGED.test(text) ? 2 : worth + 0.1 / (1 + rank), listed: true }];
  });
}
