/** Source code, prose and data: the lines that say what the rest holds. */
import { indentOf, type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { gutterOf } from "./gutter.ts";
import { bonusFor, Names } from "./names.ts";

const DECLARATION =
  /^(?:(?:export|default|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|async|unsafe|extern|override|open|data|sealed|inline|declare|local) )*(?:function\*?|func|fn|fun|def|defp|defmodule|class|struct|enum|union|interface|trait|impl|type|typedef|module|mod|namespace|object|record|protocol|extension|sub|macro_rules!|CREATE [A-Z]+)[ <(]/;
const MEMBER =
  /^(?:(?:public|private|protected|static|async|override|get|set) [^=;]*\(|(?!(?:if|for|while|switch|catch|return|else|await|new|match|with)\b)[\w:<>*&[\] ]{3,80}\([^;]*\{$|export |(?:describe|it|test|context)(?:\.\w+)?[ (]["'`]|@test )/;
const TOP_LEVEL =
  /^(?:(?:const|let|var|val|static|#define) +\w|\[+[\w."-]+\]+$|[\w.-]+:(?: |$)|[A-Z_]{4,} ?[:=])/;
const HEADING = /^#{1,6} +\S/;
const SECTION_KEY = /^"?[\w.$@/-]+"?: ?[[{]?$/;
const PROSE_PATH = /\.(?:mdx?|markdown|txt|rst)$/i;
const COMMENT = /^(?:\/\/|\/?\*|#(?![[!])|--)/;
/** What a program that prints files says about one that it cannot print. */
const COMPLAINT = /^(?:(?:cat|sed|head|tail|nl|awk|bat|(?:\/bin\/)?(?:ba|z)?sh): |fatal: path )/;
const MOST_COMPLAINTS = 8;
const WIDTH = 100;

export function codeOf(line: Line): string {
  const text = opening(line);
  return text.slice(gutterOf(text)?.length);
}

/** 0 for a line that is no landmark, and otherwise more for one that stands higher. */
export function prominenceOf(code: string, isProse = true): number {
  const indent = indentOf(code);
  const text = code.trim();
  if (text.length < 4) return 0;
  if (HEADING.test(code)) return isProse || code.startsWith("##") ? (code.startsWith("####") ? 1 : 3) : 0;
  if (DECLARATION.test(text)) return indent <= 4 ? 3 : 2;
  if (indent <= 4 && MEMBER.test(text)) return 2;
  return (indent === 0 && TOP_LEVEL.test(text)) || (indent <= 4 && SECTION_KEY.test(text)) ? 1 : 0;
}

export function looksLikeDocument(lines: readonly Line[]): boolean {
  const landmarks = lines.filter((line) => prominenceOf(codeOf(line), false) > 1).length;
  return landmarks >= 3 && landmarks * 60 > lines.length;
}

/** Declarations and headings, then the lines that first use each name. `shown` lines are in view already. */
export function outlinePicks(
  lines: readonly Line[],
  shown: ReadonlySet<Line>,
  worth: number,
  path?: string,
): Pick[] {
  const isProse = path === undefined || PROSE_PATH.test(path);
  const names = new Names(lines, codeOf);
  const hidden = lines.filter((line) => !shown.has(line));
  for (const line of shown) names.claim(line);
  const rated = hidden.map((line) => {
    const code = codeOf(line);
    return { line, text: code.trim().slice(0, WIDTH), prominence: prominenceOf(code, isProse) };
  });
  const rankOf = ({ prominence, text }: (typeof rated)[number]): number =>
    prominence - Number(COMMENT.test(text) && !prominence);
  const picks: Pick[] = hidden
    .filter(({ text }) => COMPLAINT.test(text))
    .slice(0, MOST_COMPLAINTS)
    .map((line) => ({ lines: [line], worth: 2, listed: true }));
  for (const rank of [3, 2, 1, 0, -1]) {
    for (const entry of rated) {
      if (rankOf(entry) !== rank) continue;
      const { line, text, prominence } = entry;
      const gain = names.claim(line, text) + prominence;
      if (gain > 0)
        picks.push({ lines: [line], worth: worth + bonusFor(gain, text.length), width: WIDTH, listed: true });
    }
  }
  return picks;
}
