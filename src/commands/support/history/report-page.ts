import { DAY_MS } from "../../../domain/archive/time.ts";
import type { Report } from "../../../domain/history/report.ts";
import type { Row, Tally } from "../../../domain/history/savings.ts";
import { printable } from "../../../domain/text/control-codes.ts";
import { count, counted, percent, size } from "./format.ts";
import { REPORT_STYLE } from "./report-style.ts";
import { adviceText, KIND_NAMES, notes, scopeText, tokensText } from "./report-words.ts";

/** Markup that is safe as it is. Whatever else goes into `markup` is escaped. */
interface Markup {
  readonly source: string;
}
type Part = string | number | Markup | readonly Markup[];

const MOST_ROWS = 12;
const MOST_DAYS = 90;
const DATE_LABELS = 6;

function sourceOf(part: Part): string {
  if (typeof part === "object") return "source" in part ? part.source : part.map(sourceOf).join("");
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function markup(texts: TemplateStringsArray, ...parts: Part[]): Markup {
  return { source: String.raw({ raw: texts }, ...parts.map(sourceOf)) };
}

/** A bar is as long as the text without YARP, or as what the model got where that is more. */
const barBytes = (tally: Tally): number => Math.max(tally.bytesBefore, tally.bytesAfter + tally.bytesFetched);
const lossClass = (tally: Tally): string => (tally.bytesSaved < 0 ? "loss" : "");

function segments(tally: Tally, side: "width" | "height", scale: number): Markup[] {
  const parts = { shown: tally.bytesAfter, fetched: tally.bytesFetched, saved: tally.bytesSaved };
  return Object.entries(parts)
    .filter(([, bytes]) => bytes > 0)
    .map(
      ([name, bytes]) =>
        markup`<i class="${name}" style="${side}:${((100 * bytes) / scale).toFixed(2)}%"></i>`,
    );
}

function tooltip(row: Row): string {
  return `${row.name}: ${size(row.bytesAfter)} shown, ${size(row.bytesFetched)} fetched back, ${size(row.bytesSaved)} saved`;
}

function rowsTable(heading: string, rows: readonly Row[]): Markup {
  const scale = rows.reduce((most, row) => Math.max(most, barBytes(row)), 1);
  const body = rows.map(
    (row) => markup`<tr title="${tooltip(row)}"><td>${row.name}</td>
<td><div class="bar">${segments(row, "width", scale)}</div></td><td>${count(row.calls)}</td>
<td>${count(row.shortened)}</td><td>${percent(row.recovered, row.shortened)}</td><td>${size(row.bytesBefore)}</td>
<td class="${lossClass(row)}">${size(row.bytesSaved)}</td>
<td class="${lossClass(row)}">${percent(row.bytesSaved, row.bytesBefore)}</td></tr>`,
  );
  return markup`<div class="scroll"><table><thead><tr><th>${heading}</th><td></td><th>Calls</th><th>Shortened</th>
<th>Recovered</th><th>Before</th><th>Saved</th><th>Share</th></tr></thead><tbody>${body}</tbody></table></div>`;
}

function chartSection(title: string, content: Markup): Markup {
  return markup`<section><div class="title"><h2>${title}</h2><span class="legend"><i class="shown"></i>shown<i
class="fetched"></i>fetched back<i class="saved"></i>saved</span></div>${content}</section>`;
}

function breakdown(noun: string, rows: readonly Row[]): Markup[] {
  if (rows.length === 0) return [];
  const part = rows.length > MOST_ROWS ? `: the ${MOST_ROWS} largest of ${count(rows.length)}` : "";
  return [chartSection(`By ${noun.toLowerCase()}${part}`, rowsTable(noun, rows.slice(0, MOST_ROWS)))];
}

/** Round figures from zero to just past `most`. */
function axisTicks(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step =
    [1, 2, 5, 10].map((factor) => factor * power).find((candidate) => 5 * candidate >= most) ?? most;
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

/** Days without calls keep their place, so that the axis is time. */
function calendar(rows: readonly Row[]): { name: string; row: Row | undefined }[] {
  const times = rows.map(({ name }) => Date.parse(name)).filter(Number.isFinite);
  const [first = 0, last = -DAY_MS] = [times[0], times.at(-1)];
  const length = Math.min(MOST_DAYS, Math.round((last - first) / DAY_MS) + 1);
  return Array.from({ length }, (_, at) => {
    const name = new Date(last - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return { name, row: rows.find((row) => row.name === name) };
  });
}

function dayChart(rows: readonly Row[]): Markup[] {
  const days = calendar(rows);
  if (days.length === 0) return [];
  const ticks = axisTicks(Math.max(10, ...days.map(({ row }) => (row ? barBytes(row) : 0))));
  const top = Math.max(...ticks);
  const axis = ticks.map(
    (tick) =>
      markup`<div class="axis" style="bottom:${(100 * tick) / top}%"><span>${size(tick).replace(".0", "")}</span></div>`,
  );
  const bars = days.map(
    ({ name, row }) =>
      markup`<div class="day" title="${row ? tooltip(row) : name}">${row ? segments(row, "height", top) : []}</div>`,
  );
  const every = Math.ceil(days.length / DATE_LABELS);
  const dates = days.map(
    ({ name }, at) => markup`<span>${(days.length - 1 - at) % every === 0 ? name.slice(5) : ""}</span>`,
  );
  const content = markup`<div class="plot" role="img" aria-label="Bytes by day; the figures follow">${axis}${bars}</div>
<div class="dates">${dates}</div><details><summary>Figures for each day</summary>${rowsTable("Day", rows)}</details>`;
  return [
    chartSection(days[0]?.name === rows[0]?.name ? "By day" : `By day: the last ${MOST_DAYS}`, content),
  ];
}

function tiles(report: Report): Markup {
  const { total } = report;
  const tile = (name: string, bytes: number, remark: string): Markup =>
    markup`<div>${name}<b class="${bytes < 0 ? "loss" : ""}">${size(bytes)}</b><small>${remark}</small></div>`;
  return markup`<div class="tiles">${[
    tile(
      "Saved",
      total.bytesSaved,
      `${percent(total.bytesSaved, total.bytesBefore)}, an estimated ${tokensText(report)} tokens`,
    ),
    tile("Without YARP", total.bytesBefore, "as the hosts would have shown it"),
    tile(
      "Shown",
      total.bytesAfter,
      `${count(total.shortened)} of ${counted(total.calls, "result")} shortened`,
    ),
    tile("Fetched back", total.bytesFetched, `in ${counted(report.recoveryCalls, "call")}`),
  ]}</div>`;
}

/** One page with no script, which loads nothing. */
export function reportPage(report: Report): string {
  const advice = report.advice.map((item) => markup`<li>${adviceText(item)}<code>${item.change}</code></li>`);
  const kinds = report.byKind.map((row) => ({ ...row, name: KIND_NAMES[row.name] }));
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>YARP report</title><style>${{ source: REPORT_STYLE }}</style></head>
<body><header><h1>YARP report</h1><p>${scopeText(report)}</p></header>
${tiles(report)}
${advice.length > 0 ? markup`<section class="advice"><h2>Where it does not pay</h2><ul>${advice}</ul></section>` : []}
${dayChart(report.byDay)}
${breakdown("Shortening", kinds)}
${breakdown("Tool", report.byTool)}
${breakdown("Command", report.byCommand)}
<section><h2>How this is counted</h2><ul>${notes(report).map((note) => markup`<li>${note}</li>`)}</ul></section>
</body></html>
`.source;
}
