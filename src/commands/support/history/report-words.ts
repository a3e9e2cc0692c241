/** What the report says, be it in a terminal or on a page. */
import type { ShorteningKind } from "../../../domain/archive/stored-result.ts";
import type { Advice } from "../../../domain/history/advice.ts";
import { ASSUMED_HOST_CUT } from "../../../domain/history/past-call.ts";
import { BYTES_PER_TOKEN, type Report } from "../../../domain/history/report.ts";
import { localDay } from "../../../domain/history/local-time.ts";
import { count, counted, percent, size } from "./format.ts";

export const KIND_NAMES: Readonly<Record<ShorteningKind, string>> = {
  summary: "typed summary",
  cap: "cap",
  "file-view": "file view",
};

export function scopeText(report: Report): string {
  const days = new Set(
    [report.firstCallMs, report.lastCallMs].flatMap((ms) => (ms === null ? [] : localDay(ms))),
  );
  const calls = counted(report.total.calls + report.recoveryCalls + report.nestedCalls, "call");
  return [`${report.leavesOutOlderCalls ? "The latest " : ""}${calls}`, [...days].join(" to ")]
    .filter(Boolean)
    .join(", ");
}

/** Two figures are all that the estimate can bear. */
export function tokensText({ estimatedTokensSaved }: Report): string {
  return count(Number(estimatedTokensSaved.toPrecision(2)));
}

export function adviceText({ kind, command, tally }: Advice): string {
  const subject = command === null ? `The ${KIND_NAMES[kind]}` : `The summary of ${command}`;
  const net =
    tally.bytesSaved < 0
      ? `cost ${size(-tally.bytesSaved)} more than it saved`
      : `saved ${size(tally.bytesSaved)} at the price of those extra turns`;
  return `${subject} was followed by a recovery ${tally.recovered} of ${counted(tally.shortened, "time")} (${percent(tally.recovered, tally.shortened)}), and ${net}.`;
}

export function notes(report: Report): string[] {
  const { assumed, nestedCalls } = report;
  return [
    "Sizes are bytes of result text, against what the host would have shown, not the raw output.",
    "Results of yarp search, read and show are subtracted from the call they quote. Recovered is the share of shortened results that were followed by one.",
    "Not counted: the extra turns, commands run again, and recoveries by an agent without YARP's hook.",
    assumed.calls > 0 &&
      `${size(assumed.bytesSaved)} of the saving comes from ${counted(assumed.calls, "call")} through yarp run, where no host saw the raw output. It assumes that a model read them, cut to ${count(ASSUMED_HOST_CUT.bytes)} bytes or ${count(ASSUMED_HOST_CUT.lines)} lines.`,
    nestedCalls > 0 && `Left out: ${counted(nestedCalls, "nested call")}, whose results went to a script.`,
    `Tokens are an estimate, at ${BYTES_PER_TOKEN} bytes each; a model's own count can differ by a third or more.`,
    report.leavesOutOlderCalls && "Older calls are left out; --since or --limit takes them in.",
  ].filter((note) => note !== false);
}
