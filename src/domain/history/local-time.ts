const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** Any integer may have been stored as a time, and not every one is a date. */
const NO_DATE = "????-??-??";

export function localDay(ms: number): string {
  const date = new Date(ms);
  if (Number.isNaN(date.getTime())) return NO_DATE;
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

export function localTime(ms: number): string {
  const date = new Date(ms);
  if (Number.isNaN(date.getTime())) return `${NO_DATE} ??:??`;
  return `${localDay(ms)} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}
