import { indentOf } from "../line.ts";
import { mix, shapesOf } from "../shape.ts";
import { type Entry, isInLibrary } from "./line-kinds.ts";

/** The lines that belong to one failure or warning. */
export interface Episode {
  readonly head: Entry;
  /** What it says: messages, compared values, and the lines right after them. */
  readonly gist: readonly Entry[];
  /** Where it happened, in the project's own files, most telling first. */
  readonly places: readonly Entry[];
  readonly rest: readonly Entry[];
  /** The failure's name, where tools print that after the details. */
  readonly nextName: Entry | undefined;
  /** Equal for episodes that say the same thing about different places. */
  readonly wording: string;
  /** Equal for episodes that differ only in names and numbers. */
  readonly shape: number;
}

const MOST_LINES = 200;
const GIST_LINES = 10;
/** So many unknown lines after a message may hold its values. */
const TRAILING_LINES = 3;
const CHANGED_VALUE = /^(?:E +)?[-+](?:\s|[^\s+-])/;
const TEST_FILE = /test|spec/i;
const CIRCUMSTANCE =
  /\S*\.[A-Za-z]\w{0,6}[:(]\d[\d,:)]*|^\d+:\d+|0x[\da-f]+|\d[\d.]* ?m?s\b|\(\d+\)|^thread '.*'|\s+/g;

function opensEpisode({ kind }: Entry, open: readonly Entry[]): boolean {
  if (kind === "failed" || kind === "warning") return true;
  if (open.length === 0) return kind === "error" || kind === "message" || kind === "frame";
  // A test's error is part of its failure, but each error of a compiler stands alone.
  if (kind === "error") return open[0]?.kind !== "failed" || open.length > GIST_LINES * 4;
  return kind === "message" && open[0]?.kind === "warning";
}

/** Parts an output into episodes. Logs and `isNoise` lines within one are passed over; routine lines end it. */
export function episodesOf(entries: readonly Entry[], isNoise: (entry: Entry) => boolean): Episode[] {
  const episodes: Episode[] = [];
  let open: Entry[] = [];
  const close = (next?: Entry): void => {
    const [head, ...body] = open;
    if (head) episodes.push(describe(head, body, next?.kind === "failed" ? next : undefined));
    open = [];
  };
  for (const entry of entries) {
    const { kind, body } = entry;
    if (kind === "blank" || kind === "log" || isNoise(entry)) continue;
    // TAP puts these two between a failure's name and its details.
    if (kind === "routine" && /^(?:duration_ms|type): /.test(body)) continue;
    if (kind === "routine" || kind === "totals" || open.length >= MOST_LINES) close();
    if (opensEpisode(entry, open)) {
      close(entry);
      open.push(entry);
    } else if (open.length > 0) open.push(entry);
  }
  close();
  return episodes;
}

function describe(head: Entry, body: readonly Entry[], nextName: Entry | undefined): Episode {
  const [gist, places, rest]: [Entry[], Entry[], Entry[]] = [[], [], []];
  const isDiagnostic = head.kind === "error" || head.kind === "warning";
  const hasMessage =
    head.kind === "message" || body.some(({ kind }) => kind === "message" || kind === "error");
  // Under a bare name the first lines are the message, unless a known message comes later.
  let trailing = head.kind === "message" || (head.kind === "failed" && !hasMessage) ? TRAILING_LINES : 0;
  for (const entry of body) {
    const { kind } = entry;
    const isMessage = kind === "message" || kind === "error";
    const isValue =
      kind === "other" &&
      (isDiagnostic ? continues(entry, gist.at(-1) ?? head) : trailing > 0 || CHANGED_VALUE.test(entry.body));
    const isPlace = entry.location !== undefined && !isInLibrary(entry);
    if (isPlace) places.push(entry);
    if ((isMessage || isValue) && gist.length < GIST_LINES) gist.push(entry);
    else if (!isPlace && kind !== "library-frame") rest.push(entry);
    if (kind === "other") trailing--;
    else if (isMessage) trailing = TRAILING_LINES;
    else if (gist.length > 0) trailing = 0;
  }
  const spoken = head.kind === "failed" ? gist : isDiagnostic ? [head] : [head, ...gist];
  const said = spoken.map((entry) => entry.body.replace(CIRCUMSTANCE, " ").trim()).filter(Boolean);
  const shape = said.reduce((hash, text) => mix(hash, shapesOf(text).shape), 0);
  return { head, gist, places: tellingFirst(places), rest, nextName, wording: said.join("\n"), shape };
}

/** A diagnostic goes on in the indented lines right below it. */
function continues({ line }: Entry, above: Entry): boolean {
  return line.before === above.line && indentOf(line.text) > 0;
}

/** Traces run inwards or outwards, so both ends tell; and the line of the test tells most. */
function tellingFirst(places: readonly Entry[]): Entry[] {
  if (places.length < 2) return [...places];
  const inTests = places.filter(({ location }) => TEST_FILE.test(location ?? ""));
  const ordered = [places[0], inTests[0], inTests.at(-1), places.at(-1), ...places];
  const byLocation = new Map<string | undefined, Entry>();
  for (const entry of ordered)
    if (entry && !byLocation.has(entry.location)) byLocation.set(entry.location, entry);
  return [...byLocation.values()];
}
