const twoDigits = (value: number): string => String(value).padStart(2, "0");

export function localDay(ms: number): string {
  const date = new Date(ms);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

export function localTime(ms: number): string {
  const date = new Date(ms);
  return `${localDay(ms)} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}
