import { type PastCall } from "../../../domain/history/past-call.ts";
import { jsonText } from "../../../domain/history/call-json.ts";
import type { LeftOut } from "../../../domain/history/left-out.ts";
import type { OriginalPart } from "../../../domain/history/original.ts";
import { printableText } from "../../../domain/recovery/excerpt.ts";
import { localTime } from "../../../domain/history/local-time.ts";
import { count, counted, exitText, size } from "./format.ts";
import { KIND_NAMES } from "./report-words.ts";
import { oneLine, type Screen } from "./table.ts";

export type Omission = OriginalPart & LeftOut;

const MOST_RANGES = 12;

function omissionText({ name, completeness, bytes, lines, ranges }: Omission): string {
  const omitted = ranges.reduce((sum, [from, to]) => sum + to - from + 1, 0);
  const named = ranges.slice(0, MOST_RANGES).map(([from, to]) => `${from}:${to}`);
  const more =
    ranges.length > MOST_RANGES ? ` and ${counted(ranges.length - MOST_RANGES, "more range")}` : "";
  const whole = `${size(bytes)}${completeness === "incomplete" ? ", already cut by the host" : ""}`;
  return `${name} (${whole}): ${count(omitted)} of ${counted(lines, "line")}${omitted > 0 ? `\n  ${named.join(" ")}${more}` : ""}`;
}

function sizeText({ shortening, bytesBefore, bytesAfter, beforeIsAssumed, nested }: PastCall): string {
  if (nested) return `${size(bytesAfter)}, given to a script`;
  if (shortening === null) return `${size(bytesAfter)}, not shortened`;
  const assumption = beforeIsAssumed ? "; the host's own cut is assumed" : "";
  return `${size(bytesAfter)} in place of ${size(bytesBefore)} (${KIND_NAMES[shortening]}${assumption})`;
}

function facts(record: PastCall): string {
  const { call, exitCode } = record;
  const seconds =
    call.finishedAtMs === null
      ? ""
      : `, took ${((call.finishedAtMs - call.startedAtMs) / 1000).toFixed(1)} s`;
  const rows = {
    ref: call.ref,
    time: localTime(call.startedAtMs) + seconds,
    agent: call.session.agent + (call.model === null ? "" : `, model ${call.model}`),
    session: call.session.sourceSessionId,
    directory: call.workingDirectory,
    tool: call.toolName,
    status: exitText(record) === String(exitCode) ? `exit ${exitCode}` : record.status,
    size: sizeText(record),
  };
  return Object.entries(rows)
    .flatMap(([name, value]) => (value === null ? [] : `${name.padEnd(11)}${oneLine(value, 4096)}\n`))
    .join("");
}

function inputText({ command, input }: PastCall): string {
  return command !== null && Object.keys(input as object).length === 1 ? command : jsonText(input, 2);
}

export function showText(screen: Screen, record: PastCall, omissions: readonly Omission[]): string {
  const section = (title: string, text: string): string =>
    `${screen.paint("bold", `== ${title} ==`)}\n${printableText(text).replace(/\n?$/, "\n")}`;
  const { ref } = record.call;
  const leftOut = [
    ...omissions.filter(({ bytes }) => bytes > 0).map(omissionText),
    `These lines:      yarp show ${ref} --omitted`,
    `The whole output: yarp show ${ref} --full`,
  ];
  const reader = record.nested ? "script" : "model";
  return [
    facts(record),
    section("Input", inputText(record)),
    section(`What the ${reader} saw`, record.shownText || "(no text)"),
    ...(omissions.length > 0 ? [section("Left out", leftOut.join("\n"))] : []),
  ].join("\n");
}
