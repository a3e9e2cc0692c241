import { stripAnsi } from "../text/control-codes.ts";
import type { LineFilter, LinePattern } from "./treatment.ts";

const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

function matches(pattern: LinePattern, line: string): boolean {
  const trimmed = { none: line, start: line.trimStart(), both: line.trim() }[pattern.trim];
  const fold = pattern.case === "ascii_insensitive" ? lowerAscii : String;
  const [text, value] = [fold(trimmed), fold(pattern.value)];
  switch (pattern.kind) {
    case "exact":
      return text === value;
    case "prefix":
      return text.startsWith(value);
    case "suffix":
      return text.endsWith(value);
    case "contains":
      return text.includes(value);
  }
}

/** Whether a rule's line filter lets a line through. */
export function passesFilter({ stripAnsi: strips, drop, keep }: LineFilter, raw: string): boolean {
  const plain = strips ? stripAnsi(raw) : raw;
  const line = plain.endsWith("\r") ? plain.slice(0, -1) : plain;
  const isMatch = (pattern: LinePattern): boolean => matches(pattern, line);
  return !drop.some(isMatch) && (keep.length === 0 || keep.some(isMatch));
}
