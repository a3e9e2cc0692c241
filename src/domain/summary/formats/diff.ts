import { type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import { bonusFor, Names } from "./names.ts";
import { prominenceOf } from "./outline.ts";

const FILE_START = /^diff (?:--git|--cc|-\w+) /;
const DIFF_LINE =
  /^(?:[-+ @\\]|$|diff -|index |(?:new|deleted|old) (?:file )?mode |(?:dis)?similarity |rename |copy |Binary files )/;
const GENERATED = /(?:[.-]lock(?:\.\w+)?|\.sum|\.min\.\w+|\.map|\.snap)\s*$/;
const WIDTH = 120;
/** A change this short is shown whole or not at all, since half of it would mislead. */
const SHORT_CHANGE = 4;

export function startsDiff(line: Line): boolean {
  if (line.text.startsWith("--- ")) return line.after?.text.startsWith("+++ ") === true;
  return line.text.startsWith("diff ") && FILE_START.test(line.text);
}

export function continuesDiff(line: Line): boolean {
  return DIFF_LINE.test(line.text);
}

interface FileDiff {
  /** The shortest line that names the file and what became of it. */
  title: Line;
  readonly hunks: Line[];
  readonly changes: Line[][];
}

function filesOf(lines: readonly Line[]): FileDiff[] {
  const files: FileDiff[] = [];
  for (const line of lines) {
    const { text } = line;
    let file = files.at(-1);
    const inHeader = file !== undefined && file.hunks.length === 0 && file.changes.length === 0;
    if (!file || (startsDiff(line) && !(inHeader && text.startsWith("-")))) {
      files.push((file = { title: line, hunks: [], changes: [] }));
    } else if (text.startsWith("@@")) file.hunks.push(line);
    else if (inHeader && /^(?:\+\+\+|---) /.test(text)) {
      const isRenamed = line.before?.before?.text.startsWith("rename") === true;
      if (!text.includes("/dev/null") && !isRenamed) file.title = line;
    } else if (text.startsWith("+") || text.startsWith("-")) {
      const change = file.changes.at(-1);
      if (change && change.at(-1) === line.before) change.push(line);
      else file.changes.push([line]);
    }
  }
  return files;
}

/** Every file, then the changes that declare or bring up the most, spread over the files. */
export function diffPicks(lines: readonly Line[], shown: ReadonlySet<Line>, worth: number): Pick[] {
  const files = filesOf(lines);
  const written = files.filter(({ title }) => !GENERATED.test(title.text));
  const names = new Names(written.flatMap(({ hunks, changes }) => [...hunks, ...changes.flat()]));
  for (const line of shown) names.claim(line);
  const picks: Pick[] = files.map(({ title }) => ({
    lines: title.after?.text === "+++ /dev/null" ? [title, title.after] : [title],
    worth: 2,
    listed: true,
  }));
  const seen = new Tally<string>();
  for (const { title, hunks, changes } of written) {
    const units = changes.flatMap((change) =>
      change.length > SHORT_CHANGE ? change.map((line) => [line]) : [change],
    );
    [...units, ...hunks.map((line) => [line])].forEach((unit, index) => {
      let [gain, bytes] = [index === 0 ? 2 : 0, 0];
      for (const line of unit) {
        const text = opening(line).slice(0, WIDTH);
        const isNew = text.length > 6 && seen.add(text) === 0;
        gain += names.claim(line, text) + (isNew ? 0.2 + prominenceOf(text.replace(/^@@.*?@@ |^./, "")) : 0);
        bytes += text.length;
      }
      const own = gain > 0 ? worth + bonusFor(gain, bytes) : 0.3;
      picks.push({ lines: unit, worth: own, width: WIDTH, listed: true, needs: title });
    });
  }
  return picks;
}
