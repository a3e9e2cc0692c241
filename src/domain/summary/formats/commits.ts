import { isBlank, type Line } from "../line.ts";
import type { Pick } from "../pick.ts";

const COMMIT = /^commit [\da-f]{40}/;
const HEADER_LINES = 8;

/** The id and subject of each commit in `git log` or `git show`, the newest first. */
export function commitPicks(lines: readonly Line[], worth: number): Pick[] {
  return lines.flatMap((line): Pick[] => {
    if (!line.text.startsWith("commit ") || !COMMIT.test(line.text)) return [];
    let subject = line.after;
    for (
      let step = 0;
      subject && step < HEADER_LINES && (isBlank(subject) || !subject.text.startsWith("    "));
      step++
    ) {
      subject = subject.after;
    }
    return [{ lines: subject ? [line, subject] : [line], worth, width: 120, listed: true }];
  });
}
