/** What a line of a program's output is, told from the habits that tools share rather than from any one tool. */
import { type Line, opening } from "../line.ts";
import { shapesOf } from "../shape.ts";

import { PATTERNS } from "./patterns.ts";

export type LineKind =
  /** Empty, or only a ruler or carets. */
  | "blank"
  /** A test that passed, began or was skipped. */
  | "passed"
  /** A step of a build, or the heading of a section. */
  | "routine"
  /** A log record below the level of a warning. */
  | "log"
  | "totals"
  /** The name of a test or target that failed. */
  | "failed"
  /** The first line of a compiler's or linter's error, or a log's. */
  | "error"
  | "warning"
  /** A log record of that level, which may come in the middle of anything. */
  | "logged-warning"
  /** What went wrong, or a value that was compared. */
  | "message"
  /** A stack frame or a bare location, in the project or outside it. */
  | "frame"
  | "library-frame"
  /** Source code quoted with its line number. */
  | "snippet"
  | "other";

export interface Entry {
  readonly line: Line;
  /** Without indentation, timestamps and the labels of task runners. */
  readonly body: string;
  readonly kind: LineKind;
  /** The first `file:line` in it. */
  readonly location: string | undefined;
  readonly shape: number;
  readonly skeleton: number;
}

export function classify(line: Line): Entry {
  const body = opening(line).trimStart().replace(PATTERNS.prefix, "").trim();
  const location = locationIn(body);
  const kind = kindOf(body, location, line);
  return { line, body, kind, location, ...shapesOf(body) };
}

function locationIn(body: string): string | undefined {
  let start = body.search(PATTERNS.locationEnd);
  if (start < 0) return undefined;
  while (start > 0 && !" \t(\"'[=".includes(body.charAt(start - 1))) start--;
  PATTERNS.location.lastIndex = start;
  return PATTERNS.location.exec(body)?.[0] ?? body.slice(start);
}

function kindOf(body: string, location: string | undefined, line: Line): LineKind {
  if (PATTERNS.ruler.test(body)) return "blank";
  if (PATTERNS.snippet.test(body)) return "snippet";
  if (PATTERNS.passed.test(body)) return "passed";
  if (location === undefined && PATTERNS.totals.test(body)) return "totals";
  if (PATTERNS.failed.test(body) && !body.endsWith("failing tests:")) return "failed";
  if (PATTERNS.progress.test(body)) return "routine";
  if (PATTERNS.quietLevel.test(body)) return "log";
  if (PATTERNS.warning.test(body)) return body.includes("WARN") ? "logged-warning" : "warning";
  if (PATTERNS.error.test(body)) return "error";
  if (PATTERNS.aside.test(body)) return PATTERNS.library.test(location ?? "") ? "library-frame" : "other";
  const isFrame = location === undefined ? PATTERNS.bareFrame.test(body) : PATTERNS.frame.test(body);
  if (!isFrame && PATTERNS.message.test(body)) return "message";
  if (!isFrame && location === undefined) {
    return line.after && PATTERNS.pointer.test(opening(line.after)) ? "error" : "other";
  }
  if (location === undefined || PATTERNS.library.test(body)) return "library-frame";
  return !isFrame && PATTERNS.diagnostic.test(body) && !/: +(?:in|required from) /.test(body)
    ? "error"
    : "frame";
}

export function isInLibrary({ body, location }: Entry): boolean {
  return (
    location !== undefined && PATTERNS.library.test(body.slice(0, body.indexOf(location) + location.length))
  );
}
