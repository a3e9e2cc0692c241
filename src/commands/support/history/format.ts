import type { PastCall } from "../../../domain/history/past-call.ts";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

/** Three figures at most, in powers of a thousand. */
export function size(bytes: number): string {
  let [value, unit] = [bytes, 0];
  for (; Math.abs(value) >= 999.5 && unit < UNITS.length - 1; unit++) value /= 1000;
  return `${unit === 0 || Math.abs(value) >= 99.95 ? Math.round(value) : value.toFixed(1)} ${UNITS[unit]}`;
}

export function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Rounded toward zero, so that 99.6% is never claimed as all. */
export function percent(part: number, whole: number): string {
  return whole === 0 ? "-" : `${Math.trunc((100 * part) / whole)}%`;
}

/** The exit code where one is known. */
export function exitText({ status, exitCode }: PastCall): string {
  if (status === "unfinished") return "-";
  return exitCode === null || (exitCode === 0 && status === "failed") ? status : String(exitCode);
}
