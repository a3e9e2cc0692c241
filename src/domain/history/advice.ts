import type { ShorteningKind } from "../archive/stored-result.ts";
import type { Config } from "../config/config.ts";
import { quoteWords } from "../shell/quote.ts";
import type { Savings, Tally } from "./savings.ts";

/** A shortening that does not pay, and the command that changes it. */
export interface Advice {
  readonly kind: ShorteningKind;
  readonly command: string | null;
  readonly tally: Tally;
  readonly change: string;
}

const ENOUGH_TO_JUDGE = 3;
const MOST_COMMANDS = 5;
const LARGEST_CAP_BYTES = 16 * 1024 ** 2;

/** Each recovery also costs a turn, so a saving in bytes does not make up for needing one half of the time. */
function failsToPay({ shortened, recovered, bytesSaved }: Tally): boolean {
  return (recovered > 0 && bytesSaved <= 0) || (shortened >= ENOUGH_TO_JUDGE && 2 * recovered >= shortened);
}

const setting = (...words: string[]): string => quoteWords(["yarp", "config", "set", ...words]);

/** Nothing is advised where the setting has been switched off already. */
export function adviceFor(savings: Savings, { output, pruning }: Config): Advice[] {
  const changes: Partial<Record<ShorteningKind, string | false>> = {
    cap:
      output.cap_bytes > 0 &&
      setting("output.cap_bytes", String(Math.min(2 * output.cap_bytes, LARGEST_CAP_BYTES))),
    "file-view": output.file_view_cap_bytes > 0 && setting("output.file_view_cap_bytes", "0"),
  };
  const caps = savings.byKind.filter(failsToPay).flatMap(({ name: kind, ...tally }) => {
    const change = changes[kind];
    return change ? [{ kind, command: null, tally, change }] : [];
  });
  const commands = savings.summariesByCommand
    .filter((row) => pruning.enabled && failsToPay(row) && !pruning.exclude.includes(row.name))
    .toSorted((a, b) => b.recovered - a.recovered)
    .slice(0, MOST_COMMANDS);
  // `set` replaces the list, so each command repeats what is there and what was advised before it.
  const summaries = commands.map(({ name, ...tally }, at): Advice => {
    const names = commands.slice(0, at + 1).map((row) => row.name);
    return {
      kind: "summary",
      command: name,
      tally,
      change: setting("pruning.exclude", ...pruning.exclude, ...names),
    };
  });
  return [...caps, ...summaries];
}
