import { type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import { bonusFor, Names } from "./names.ts";
import { prominenceOf } from "./outline.ts";

/** `path:12:`, `path-12-` for context, or `path.ext:` alone; `git grep` may put a revision first. */
const HIT =
  /^((?:[\w/.-]{1,80}:)??[^\s:]{0,200}[A-Za-z][^\s:]{0,60}?)(?::\d+:|(?<=\.\w{1,8})(?:-\d+-|:(?!:)))/;
const WIDTH = 170;

export function hitOf(line: Line): { readonly path: string; readonly length: number } | undefined {
  const { text } = line;
  const space = text.indexOf(" ");
  const match = space === 0 ? null : HIT.exec(text.slice(0, space < 0 ? 300 : Math.min(space, 300)));
  return match?.[1] && /[./]/.test(match[1]) ? { path: match[1], length: match[0].length } : undefined;
}

/** Every file that has room, those with most hits first; then the hits that declare or bring up the most. */
export function searchPicks(lines: readonly Line[], shown: ReadonlySet<Line>, worth: number): Pick[] {
  const hits = new Map(lines.map((line) => [line, hitOf(line)]));
  const codeOf = (line: Line): string => opening(line).slice(hits.get(line)?.length);
  const [counts, seenFiles, seenCode] = [new Tally<string>(), new Tally<string>(), new Tally<string>()];
  for (const hit of hits.values()) if (hit) counts.add(hit.path);
  const names = new Names(lines, codeOf);
  for (const line of shown) names.claim(line);
  const picks: Pick[] = [];
  for (const [line, hit] of hits) {
    if (!hit) continue;
    const { path, length } = hit;
    const ordinal = seenFiles.add(path);
    if (ordinal === 0) {
      picks.push({
        lines: [line],
        worth: 1.5 + bonusFor(counts.of(path), length),
        width: length,
        listed: true,
      });
    }
    const code = codeOf(line).slice(0, Math.max(60, WIDTH - length));
    const isNew = seenCode.add(code.trim()) === 0;
    const gain = names.claim(line, code) + (isNew ? prominenceOf(code) + 1 / (ordinal + 1) : 0);
    const cost = ordinal === 0 ? code.length : length + code.length;
    if (gain > 0)
      picks.push({
        lines: [line],
        worth: worth + bonusFor(gain, cost),
        width: length + code.length,
        listed: true,
      });
  }
  return picks;
}
