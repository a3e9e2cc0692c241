/** The number that `nl`, `cat -n` and some hosts put before each line of a file. */
const GUTTER = /^ {0,9}(\d{1,9})(?:[\t→]|$)/;

export function gutterOf(text: string): { readonly number: number; readonly length: number } | undefined {
  const match = GUTTER.exec(text);
  return match && match[0] !== match[1] ? { number: Number(match[1]), length: match[0].length } : undefined;
}
