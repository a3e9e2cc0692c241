import type { Line } from "../line.ts";

/** `gh run view --log` starts every line with its job, its step and the time. */
const STEP_PREFIX = /^([^\t]{1,120}\t[^\t]{1,120}\t)\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ?/;

export function startsStep(line: Line): boolean {
  const step = STEP_PREFIX.exec(line.text)?.[1];
  return step !== undefined && line.before?.text.startsWith(step) !== true;
}

/** The prefix is often longer than what follows it, so it is shown only on the first line of a step. */
export function withoutStepPrefix(line: Line): string {
  return startsStep(line) ? line.text : withoutAnyStepPrefix(line.text);
}

export function withoutAnyStepPrefix(text: string): string {
  return text.includes("\t") ? text.replace(STEP_PREFIX, "") : text;
}
