import type { Report } from "../../../domain/history/report.ts";
import type { Row } from "../../../domain/history/savings.ts";
import { printable } from "../../../domain/text/control-codes.ts";
import { count, counted, percent, size } from "./format.ts";
import { adviceText, KIND_NAMES, notes, scopeText, tokensText } from "./report-words.ts";
import { type Column, type Screen, Table } from "./table.ts";

const MOST_ROWS = 14;
const PROSE_COLUMNS = 100;

function breakdown(
  screen: Screen,
  heading: string,
  all: readonly Row[],
  shown = all.slice(0, MOST_ROWS),
): string[] {
  if (all.length === 0) return [];
  const figure = (name: string, cell: (row: Row) => string): Column<Row> => ({
    heading: name,
    isNumber: true,
    cell,
  });
  const columns: Column<Row>[] = [
    figure("CALLS", (row) => count(row.calls)),
    figure("SHORTENED", (row) => count(row.shortened)),
    figure("RECOVERED", (row) => percent(row.recovered, row.shortened)),
    figure("BEFORE", (row) => size(row.bytesBefore)),
    figure("FETCHED", (row) => size(row.bytesFetched)),
    {
      ...figure(
        "SAVED",
        (row) => `${size(row.bytesSaved)} ${percent(row.bytesSaved, row.bytesBefore).padStart(4)}`,
      ),
      style: (row) => (row.bytesSaved < 0 ? "red" : undefined),
    },
    { heading, cell: (row) => row.name },
  ];
  const more = all.length > shown.length ? `${count(all.length - shown.length)} more in --json\n` : "";
  const table = new Table(screen, columns);
  for (const row of shown) table.add(row);
  return [table.flush() + (more && screen.paint("dim", more))];
}

function wrapped(screen: Screen, text: string): string {
  const width = Math.max(20, Math.min(screen.columns ?? Infinity, PROSE_COLUMNS) - 2);
  const lines = printable(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return `- ${lines.join("\n  ")}\n`;
}

export function reportText(screen: Screen, report: Report): string {
  const { total } = report;
  const line = (name: string, bytes: number, remark: string): string =>
    `${`${name.padEnd(14)}${size(bytes).padStart(9)}  ${remark}`.trimEnd()}\n`;
  const sums = [
    line("Without YARP", total.bytesBefore, "as the hosts would have shown it"),
    line(
      "Shown",
      total.bytesAfter,
      `${count(total.shortened)} of ${counted(total.calls, "result")} shortened`,
    ),
    line("Fetched back", total.bytesFetched, `in ${counted(report.recoveryCalls, "call")}`),
    screen.paint(
      "bold",
      line(
        "Saved",
        total.bytesSaved,
        `${percent(total.bytesSaved, total.bytesBefore)}, an estimated ${tokensText(report)} tokens`,
      ),
    ),
  ];
  const advice = report.advice.map(
    (item) => `${wrapped(screen, adviceText(item))}    ${printable(item.change)}\n`,
  );
  const kinds = report.byKind.map((row) => ({ ...row, name: KIND_NAMES[row.name] }));
  return [
    `${scopeText(report)}\n`,
    sums.join(""),
    ...breakdown(screen, "SHORTENING", kinds),
    ...breakdown(screen, "DAY", report.byDay, report.byDay.slice(-MOST_ROWS)),
    ...breakdown(screen, "TOOL", report.byTool),
    ...breakdown(screen, "COMMAND", report.byCommand),
    ...(advice.length > 0 ? [`${screen.paint("bold", "Where it does not pay")}\n${advice.join("")}`] : []),
    `${screen.paint("bold", "How this is counted")}\n${notes(report)
      .map((note) => wrapped(screen, note))
      .join("")}`,
  ].join("\n");
}
