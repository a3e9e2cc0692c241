import { callFields, jsonText } from "../../../domain/history/call-json.ts";
import type { PastCall } from "../../../domain/history/past-call.ts";
import type { Hit } from "../../../domain/history/grep.ts";
import { subjectOf } from "../../../domain/history/stored-json.ts";
import { showExcerpt } from "../../../domain/recovery/excerpt.ts";
import { localTime } from "../../../domain/history/local-time.ts";
import { SHORT_REF_CHARS } from "../../../domain/recovery/find-call.ts";
import { exitText, size } from "./format.ts";
import { type Column, oneLine, type Screen, Table } from "./table.ts";

export interface Entry {
  readonly record: PastCall;
  readonly hit: Hit | undefined;
}

/** Turns calls into text batch by batch, so that a long list needs no more memory than a short one. */
export interface Listing {
  add(entry: Entry): void;
  flush(): string;
  end(): string;
}

const HIT_BYTES = 200;
const ROOMY_COLUMNS = 120;
const SIZE_COLUMNS = "99.9 kB".length;

function whatText({ call, command, input }: PastCall): string {
  if (command !== null) return command;
  // The end of a path says more than the project's directory before it.
  return `${call.toolName} ${subjectOf(input)}`.replace(` ${call.workingDirectory ?? "."}/`, " ");
}

export function jsonListing(): Listing {
  let [pending, opening] = ["", "["];
  const flush = (): string => {
    const text = pending;
    pending = "";
    return text;
  };
  return {
    add({ record, hit }) {
      const grep = hit && {
        matches: hit.matches,
        source: hit.source,
        line: hit.line,
        text: showExcerpt(hit.excerpt, HIT_BYTES),
      };
      const subject =
        record.command === null ? subjectOf(record.input).slice(0, HIT_BYTES).toWellFormed() : null;
      pending += `${opening}\n${jsonText({ ...callFields(record), subject, grep })}`;
      opening = ",";
    },
    flush,
    end: () => (opening === "[" ? "[]\n" : `${flush()}\n]\n`),
  };
}

function historyColumns({ columns }: Screen): Column<PastCall>[] {
  const isNarrow = (columns ?? Infinity) < ROOMY_COLUMNS;
  const bytes = (heading: string, of: (record: PastCall) => number): Column<PastCall> => ({
    heading: heading.padStart(SIZE_COLUMNS),
    isNumber: true,
    cell: (record) => (record.status === "unfinished" && of(record) === 0 ? "-" : size(of(record))),
    style: ({ shortening }) => (shortening === null ? "dim" : undefined),
  });
  return [
    { heading: "TIME", cell: ({ call }) => localTime(call.startedAtMs).slice(isNarrow ? "2026-".length : 0) },
    { heading: "AGENT", cell: ({ call }) => oneLine(call.session.agent, isNarrow ? 8 : 16) },
    {
      heading: "EXIT",
      cell: exitText,
      style: ({ status }) => (status === "failed" || status === "refused" ? "red" : undefined),
    },
    bytes("BEFORE", (record) => record.bytesBefore),
    bytes("AFTER", (record) => record.bytesAfter),
    {
      heading: "REF",
      cell: ({ call }) => (columns === undefined ? call.ref : call.ref.slice(0, SHORT_REF_CHARS)),
    },
    { heading: "COMMAND", cell: whatText },
  ];
}

function hitText(screen: Screen, { matches, source, line, excerpt }: Hit): string {
  const place = `  ${source}:${line}${matches > 1 ? ` (+${matches - 1})` : ""}: `;
  const room = Math.max(20, (screen.columns ?? HIT_BYTES) - place.length - "......".length);
  return screen.paint("dim", place) + showExcerpt(excerpt, room).replaceAll("\t", " ");
}

export function tableListing(screen: Screen): Listing {
  const table = new Table(screen, historyColumns(screen));
  let isEmpty = true;
  return {
    add({ record, hit }) {
      table.add(record, hit && hitText(screen, hit));
      isEmpty = false;
    },
    flush: () => table.flush(),
    end: () => (isEmpty ? "No calls found.\n" : table.flush()),
  };
}
