import { YarpError } from "../errors.ts";

export const DAY_MS = 86_400_000;

const UNIT_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
};
const AGE = /^(\d{1,9})([smhdw])$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;
const AGE_FORM = "an age such as 90m, 2h, 30d or 4w";
const DATE_FORM = "a date such as 2026-01-31, or a time such as 2026-01-31T14:00:00Z";

/** The moment that lies an age, such as `30d`, before now. `flag` names the option in the error. */
export function parseAge(flag: string, text: string, nowMs: number): number {
  return momentOfAge(text, nowMs) ?? refuse(flag, text, AGE_FORM);
}

/** An RFC 3339 time. Without an offset it is local, and a plain date is the start of that local day. */
export function parseDate(flag: string, text: string): number {
  return momentOfDate(text) ?? refuse(flag, text, DATE_FORM);
}

/** Either an age or a date. */
export function parseMoment(flag: string, text: string, nowMs: number): number {
  return momentOfAge(text, nowMs) ?? momentOfDate(text) ?? refuse(flag, text, `${AGE_FORM}, ${DATE_FORM}`);
}

function momentOfAge(text: string, nowMs: number): number | undefined {
  const [, count, unit = ""] = AGE.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  return unitMs === undefined ? undefined : Math.max(0, nowMs - Number(count) * unitMs);
}

function momentOfDate(text: string): number | undefined {
  const [, day, time = "00:00", offset = ""] = DATE.exec(text.toUpperCase()) ?? [];
  const moment = Date.parse(`${day}T${time}${offset}`);
  if (day === undefined || Number.isNaN(moment)) return undefined;
  // `Date` takes 30 February for 2 March.
  return new Date(day).toISOString().startsWith(day) ? moment : undefined;
}

function refuse(flag: string, text: string, form: string): never {
  throw new YarpError("usage", `${flag} takes ${form}, not '${text}'`);
}
