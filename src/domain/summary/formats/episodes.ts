import { indentOf, isBlank, opening } from "../line.ts";
import { type Entry, isInLibrary } from "./line-kinds.ts";

/** The lines that belong to one failure or warning. */
export interface Episode {
  readonly head: Entry;
  /** The head, with the lines around it that hold the name where it does not. */
  readonly title: readonly Entry[];
  /** What it says: messages, compared values, and the lines right after them. */
  readonly gist: readonly Entry[];
  /** Where it happened, in the project's own files, most telling first. */
  readonly places: readonly Entry[];
  readonly rest: readonly Entry[];
  /** The failure's name, where tools print that after the details. */
  readonly nextName: Entry | undefined;
}

const MOST_LINES = 200;
const GIST_LINES = 10;
/** So many unknown lines after a message may hold its values. */
const TRAILING_LINES = 3;
const TITLE_LINES = 5;
const CHANGED_VALUE = /^(?:E +)?[-+](?:\s|[^\s+-])/;
const TEST_FILE = /test|spec/i;
const NUMBERED_OR_BARE = /^\d+\) |^(?:Failure|Error):$/;
/** TAP puts these between a failure's name and its details. */
const TAP_FIELD = /^(?:duration_ms|type): /;

export function isDiagnostic({ kind }: Entry): boolean {
  return kind === "error" || kind === "warning";
}

export function isMessage({ kind }: Entry): boolean {
  return kind === "message" || kind === "error";
}

export function isChangedValue({ kind, body }: Entry): boolean {
  return kind === "other" && CHANGED_VALUE.test(body);
}

function opensEpisode({ kind }: Entry, open: readonly Entry[]): boolean {
  if (kind === "failed" || kind === "warning") return true;
  if (open.length === 0) return kind === "error" || kind === "message" || kind === "frame";
  // A test's error is part of its failure, but each error of a compiler stands alone.
  if (kind === "error") return open[0]?.kind !== "failed" || open.length > GIST_LINES * 4;
  return kind === "message" && open[0]?.kind === "warning";
}

function endsEpisode({ kind, line, body }: Entry, open: readonly Entry[]): boolean {
  if (kind === "routine") return !TAP_FIELD.test(body);
  if (kind === "blank" && body.startsWith("==========")) return true;
  // Without names, only a wide space parts one finding from the next.
  if (kind === "blank")
    return open[0]?.kind !== "failed" && [line, line.before].every((one) => one && isBlank(one));
  return kind === "passed" || kind === "totals" || open.length >= MOST_LINES;
}

/** Parts an output into episodes. Logs within one are passed over; routine lines end it. */
export function episodesOf(entries: readonly Entry[]): Episode[] {
  const episodes: Episode[] = [];
  let open: Entry[] = [];
  let [previous, lead]: (Entry | undefined)[] = [];
  const close = (next?: Entry): void => {
    const head = open.shift();
    if (head) episodes.push(describe(head, open, lead, next?.kind === "failed" ? next : undefined));
    open = [];
  };
  for (const entry of entries) {
    const { kind } = entry;
    if (open.length > 0 && endsEpisode(entry, open)) close();
    if (kind === "blank" || kind === "log" || kind === "logged-warning" || kind === "routine") continue;
    if (opensEpisode(entry, open)) {
      const next = leadOf(entry, open, previous);
      close(entry);
      lead = next;
      open.push(entry);
    } else if (open.length > 0) open.push(entry);
    previous = entry;
  }
  close();
  return episodes;
}

/** The line above a finding that names its test, or its place, where the finding does not. */
function leadOf(
  { kind, line, location }: Entry,
  open: readonly Entry[],
  previous: Entry | undefined,
): Entry | undefined {
  const isNear = (entry: Entry | undefined, lines: number): boolean =>
    entry !== undefined && line.number - entry.line.number <= lines;
  const place = open.findLast((entry) => entry.kind === "frame");
  if (kind !== "failed" && location === undefined && isNear(place, 5) && place?.body.endsWith(":"))
    return place;
  const mayBeNamed = (kind === "frame" || kind === "message") && open.length === 0;
  return mayBeNamed && previous?.kind === "other" && isNear(previous, 2) ? previous : undefined;
}

/** After `3) Failure:` or `3) suite`, the test's name follows, up to a line that ends in a colon. */
function nameBelow(head: Entry, body: readonly Entry[]): Entry[] {
  if (head.kind !== "failed" || !NUMBERED_OR_BARE.test(head.body)) return [];
  const below = body
    .slice(0, TITLE_LINES)
    .filter((entry, index) => entry.line.number === head.line.number + index + 1);
  const name = below.slice(0, below.findIndex((entry) => entry.body.endsWith(":")) + 1);
  return name.some((entry) => /Error|Exception/.test(entry.body)) ? [] : name;
}

function describe(
  head: Entry,
  lines: Entry[],
  lead: Entry | undefined,
  nextName: Entry | undefined,
): Episode {
  const name = nameBelow(head, lines);
  const body = lines.slice(name.length);
  const [gist, places, rest]: [Entry[], Entry[], Entry[]] = [[], [], []];
  const hasMessage = body.some(isMessage);
  // Under a bare name the first lines are the message, unless a known message comes later.
  let trailing = head.kind === "message" || (head.kind === "failed" && !hasMessage) ? TRAILING_LINES : 0;
  for (const entry of body) {
    const { kind } = entry;
    const isValue = isDiagnostic(head)
      ? continues(entry, gist.at(-1) ?? head)
      : trailing > 0 || isChangedValue(entry);
    const isPlace = entry.location !== undefined && !isInLibrary(entry);
    if (isPlace) places.push(entry);
    if (
      (isMessage(entry) || (kind === "other" && isValue && !entry.body.startsWith("note: "))) &&
      gist.length < GIST_LINES
    )
      gist.push(entry);
    else if (!isPlace && kind !== "library-frame") rest.push(entry);
    // A label promises a value.
    if (kind === "other") trailing = trailing > 0 && entry.body.endsWith(":") ? 2 : trailing - 1;
    else if (isMessage(entry)) trailing = TRAILING_LINES;
    else if (gist.length > 0 || head.kind === "message") trailing = 0;
  }
  const title = lead ? [head, lead] : [head, ...name];
  return { head, title, gist, places: tellingFirst(places, gist.findLast(isMessage)), rest, nextName };
}

/** A diagnostic goes on in the indented lines right below it. */
function continues({ line }: Entry, above: Entry): boolean {
  return line.before === above.line && indentOf(opening(line)) > 0;
}

/** Traces run inwards or outwards, so both ends tell; as do the line of the test and that of the cause. */
function tellingFirst(places: Entry[], lastMessage: Entry | undefined): Entry[] {
  if (places.length < 2) return places;
  const inTests = places.filter(({ location }) => TEST_FILE.test(location ?? ""));
  const byLocation = new Map<string | undefined, Entry>();
  const cause = places.find(({ line }) => line.before === lastMessage?.line);
  for (const entry of [places[0], inTests[0], cause, inTests.at(-1), places.at(-1), ...places]) {
    if (entry && !byLocation.has(entry.location)) byLocation.set(entry.location, entry);
  }
  return [...byLocation.values()];
}
