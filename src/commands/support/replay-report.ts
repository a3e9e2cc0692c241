import { type NamedTally, saved, type SavingsReport, sum, type Tally } from "../../domain/replay/savings.ts";
import { type Column, oneLine, type Screen, Table } from "./history/table.ts";

const MAX_ROWS = 15;
const MAX_NAME_COLUMNS = 40;

export function savingsJson({ total, errors, byTool, byCommand }: SavingsReport): string {
  const { calls: toolCalls, ...sums } = total;
  const shellCalls = byTool.find(([tool]) => tool === "bash")?.[1].calls ?? 0;
  const groups = { byTool: Object.fromEntries(byTool), byCommand: Object.fromEntries(byCommand) };
  return `${JSON.stringify({ toolCalls, shellCalls, errors, ...sums, ...groups }, null, 2)}\n`;
}

export function savingsText({ total, byTool, byCommand }: SavingsReport, screen: Screen): string {
  if (total.calls === 0) return "No tool calls found.\n";
  return [
    table("TOOL", [...leading(byTool), ["total", total]], screen),
    ...(byCommand.length > 0 ? [table("COMMAND", leading(byCommand), screen)] : []),
    "Savings are before anything that the agent would have fetched back.\n",
  ].join("\n");
}

function leading(rows: readonly NamedTally[]): readonly NamedTally[] {
  const rest = rows.slice(MAX_ROWS).map(([, tally]) => tally);
  return rest.length < 2 ? rows : [...rows.slice(0, MAX_ROWS), [`(${rest.length} more)`, rest.reduce(sum)]];
}

function table(heading: string, rows: readonly NamedTally[], screen: Screen): string {
  const count = (title: string, key: keyof Tally): Column<NamedTally> => ({
    heading: title,
    isNumber: true,
    cell: ([, tally]) => tally[key].toLocaleString("en-US"),
  });
  const share = (tally: Tally): number => Math.floor((100 * saved(tally)) / Math.max(1, tally.bytesBefore));
  const lines = new Table<NamedTally>(screen, [
    count("CALLS", "calls"),
    count("SHORTENED", "shortened"),
    count("BYTES BEFORE", "bytesBefore"),
    count("BYTES AFTER", "bytesAfter"),
    { heading: "SAVED", isNumber: true, cell: ([, tally]) => `${share(tally)}%` },
    { heading, cell: ([name]) => oneLine(name, MAX_NAME_COLUMNS) },
  ]);
  for (const row of rows) lines.add(row);
  return lines.flush();
}
