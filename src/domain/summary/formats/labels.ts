/** What CI logs and task runners put before every line of the tools that they run. */
import type { Line } from "../line.ts";

/** `gh run view --log` starts every line with its job, its step and the time. */
const STEP = /^([^\t]{1,120}\t[^\t]{1,120}\t)\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ?/;
/** The time alone, as in a downloaded CI log, or Docker's step and seconds. */
const STAMP = /^(?:\ufeff?\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z|#\d{1,4} \d{1,6}\.\d{1,3})(?: |$)/;
/** `pkg:test: `, `packages/a test: `, `[web] ` and `db-1  | `. */
const TASK =
  /^(?:[\w@/.-]{1,60}[: ][a-z][\w:-]{0,30}:|\[[a-z\d@][\w:/ -]{0,40}\]|[a-z][\w.-]{1,60} {1,30}\|)(?: |$)/;
const [TASK_SHARE, LINES_PER_TASK] = [0.7, 10];

/** Sets `labelLength`. A task's label is known by most lines having one, of only a few. */
export function markLabels(lines: readonly Line[]): void {
  const tasks = lines.map(({ text }) => TASK.exec(text)?.[0]);
  const labelled = tasks.filter((task) => task !== undefined);
  const hasTasks =
    labelled.length > lines.length * TASK_SHARE && new Set(labelled).size * LINES_PER_TASK < labelled.length;
  lines.forEach((line, index) => {
    const label = (stepOf(line) ?? STAMP.exec(line.text))?.[0] ?? (hasTasks ? tasks[index] : undefined);
    line.labelLength = label?.length ?? 0;
  });
}

function stepOf({ text }: Line): RegExpExecArray | null {
  return text.includes("\t") ? STEP.exec(text) : null;
}

export function isInStep(line: Line): boolean {
  return line.labelLength > 0 && stepOf(line) !== null;
}

export function startsStep(line: Line): boolean {
  const step = line.labelLength > 0 ? stepOf(line)?.[1] : undefined;
  return step !== undefined && line.before?.text.startsWith(step) !== true;
}

/** A step's label is often longer than what follows it, so it is shown only on the step's first line. */
export function withoutStepPrefix(line: Line): string {
  return isInStep(line) && !startsStep(line) ? line.text.slice(line.labelLength) : line.text;
}
