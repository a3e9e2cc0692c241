/** Commands that run for each tool call. Each has a bundle of its own, without oclif. */
export const PER_CALL_COMMANDS: readonly string[] = [
  "run",
  "search",
  "read",
  "plan",
  "rewrite",
  "result-reduce",
  "hook",
  "archive ingest",
  "archive broker",
];

export function bundleName(command: string): string {
  return `${command.replace(" ", "-")}.cjs`;
}
