import { indentOf, type Line } from "../line.ts";
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import { startsStep } from "./ci-log.ts";
import type { Episode } from "./episodes.ts";
import type { Entry } from "./line-kinds.ts";
import { PATTERNS } from "./patterns.ts";

/** Up to this many findings of one shape are each a finding of their own; more are one finding, repeated. */
const FEW = 10;
const NAME_WIDTH = 200;
const CONTEXT_LINES = 12;
/** More names than this are listed without a marker between each two. */
const CROWD = 20;
/** Names are all shown, before any detail, if they fit in this share of the budget. */
const NAMES_SHARE = 0.8;
const HEADING_REACH = 400;
const BARE_PATH = /^\S*\w\.\w{1,8}:?$/;
const NAME_DRESS =
  /^(?:[^\w\s]+ ?|(?:FAIL(?:ED)?|ERROR|fail|not ok|test|rspec)\b[:)\]]? *|\d+\)? +(?:- )?| +)+| \(?[\d.]+ ?m?s\)?$| (?:\.\.\. )?FAIL(?:ED)?\b.*| (?:stdout )?[-_]{2,}$| - .*| \(.*\)$/g;

/** The last part of a test's name, which is the same wherever a tool repeats it. */
function nameOf({ body }: Entry): string {
  return (
    body
      .replace(NAME_DRESS, "")
      .split(/::| [>›] /)
      .at(-1)
      ?.trim() ?? ""
  );
}

/** One episode for each failed test: tools name a test as it runs, over its details, and in a closing list. */
function oneEachOf(named: readonly Episode[], prefer: (one: Episode, other: Episode) => boolean): Episode[] {
  const seen = new Tally<string>();
  const chosen = new Map<string, Episode>();
  for (const episode of named) {
    const name = nameOf(episode.head);
    // Two tests may share a name, but then it comes up twice in the same dress.
    const dress = episode.head.body.startsWith(name)
      ? ""
      : episode.head.body.slice(0, 2).replace(/\d.?/, "0");
    const id = `${name} ${seen.add(`${dress} ${name}`)}`;
    const rival = chosen.get(id);
    if (!rival || prefer(episode, rival)) chosen.set(id, episode);
  }
  return [...chosen.values()];
}

const detailOf = ({ gist, places }: Episode): number => gist.length + 3 * Math.min(places.length, 1);

/** The lines that say where an entry belongs: the file above a linter's findings, the step of a CI job. */
function headingsOf({ line, location }: Entry): Line[] {
  const wantsFile = location === undefined && indentOf(line.text) > 0;
  const wantsStep = line.text.includes("Z ") && line.text.includes("\t");
  let above = line.before;
  for (let reach = HEADING_REACH; above && reach > 0 && (wantsFile || wantsStep); reach--) {
    if (wantsStep ? startsStep(above) : above.text !== "" && indentOf(above.text) === 0) {
      return wantsStep || BARE_PATH.test(above.text) ? [above] : [];
    }
    above = above.before;
  }
  return [];
}

const linesOf = (entries: readonly Entry[]): Line[] => entries.map(({ line }) => line);

/** What a reader needs to find the finding and know what it says. */
function outlineOf({ head, gist, places }: Episode): Line[] {
  const place = head.location === undefined || head.kind !== "error" ? places.slice(0, 1) : [];
  const message = head.kind === "error" || head.kind === "warning" ? [] : gist.slice(0, 1);
  return [head.line, ...headingsOf(head), ...linesOf(message), ...linesOf(place)];
}

/** `leeway` is how full the summary may get with lines that only add comfort, such as quoted source. */
function detailPicks(episode: Episode, worth: number, leeway: number, said: Set<string>): Pick[] {
  const { head, gist, places, rest } = episode;
  const picks: Pick[] = [];
  const add = ({ line, body }: Entry, share: number, needs = head.line): void => {
    // A line that an earlier finding has shown is the tool's boilerplate.
    picks.push({ lines: [line], worth: said.has(body) ? Math.min(share, leeway) : share, needs });
    said.add(body);
  };
  const isMajor = worth > 1;
  gist.forEach((entry, index) => add(entry, isMajor ? 1.3 - index * 0.02 : leeway));
  places.slice(0, 6).forEach((entry, index) => {
    const isTelling = isMajor && (index === 0 || (index < 3 && entry.kind !== "other"));
    add(entry, isTelling ? 1.25 - index * 0.1 : leeway - index * 0.02);
  });
  for (const entry of rest.filter(({ body }) => body.startsWith(">")).slice(0, 2)) add(entry, leeway + 0.1);
  // What follows is shown as a whole from the top, since lines picked out of it would be hard to read.
  let line = (head.kind === "failed" ? gist[0] : undefined)?.line ?? head.line;
  const own = new Set(linesOf([...gist, ...places, ...rest]));
  for (let step = 0; step < CONTEXT_LINES && line.after; step++) {
    const [needs, next] = [line, line.after];
    if (!own.has(next) && !PATTERNS.ruler.test(next.text)) break;
    if (next.text === "" && head.kind !== "failed" && step > 2) break;
    picks.push({ lines: [next], worth: leeway - step * 0.005, needs, width: NAME_WIDTH });
    line = next;
  }
  return picks;
}

/** Shows each distinct finding in full, one of a repeated finding with its count, and then the other files. */
function findingPicks(episodes: readonly Episode[], worth: number, withNextName: boolean): Pick[] {
  const [wordings, shapes, variants] = [new Tally<string>(), new Tally<number>(), new Tally<number>()];
  for (const { wording, shape } of episodes) {
    shapes.add(shape);
    if (wordings.add(wording) === 0) variants.add(shape);
  }
  const [seenWordings, seenVariants, seenFiles] = [
    new Tally<string>(),
    new Tally<number>(),
    new Tally<string>(),
  ];
  const [said, seenSkeletons] = [new Set<string>(), new Tally<number>()];
  const isMajor = worth > 1;
  const leeway = isMajor ? 0.3 : worth * 0.35;
  return episodes.flatMap((episode): Pick[] => {
    const { head, wording, shape, places, nextName } = episode;
    const isNewWording = seenWordings.add(wording) === 0;
    const variant = isNewWording ? seenVariants.add(shape) : Infinity;
    const isRepeated = wordings.of(wording) > FEW;
    const isFlood = variants.of(shape) > FEW && !isRepeated;
    const lines = outlineOf(episode);
    if (withNextName && nextName) lines.push(nextName.line);
    const file = (head.location ?? places[0]?.location ?? lines[1]?.text ?? "").replace(/[:("].*/, "");
    const isNewFile = seenFiles.add(`${shape} ${file}`) === 0;
    if (isNewWording && !(isFlood && variant > 0)) {
      const repeats = isFlood ? shapes.of(shape) : isRepeated || !isMajor ? wordings.of(wording) : 0;
      // The first of each shape goes before the second of any, and warnings that look alike soon tire.
      const fatigue = isMajor ? Math.min(variant, 9) * 0.01 : seenSkeletons.add(head.skeleton) * 0.08;
      return [
        { lines, worth: worth - fatigue, repeats },
        ...detailPicks(episode, worth - fatigue, leeway, said),
      ];
    }
    if (!isMajor) return [];
    if (!isFlood && !isRepeated) return [{ lines, worth: 1.2 }, ...detailPicks(episode, 1.1, leeway, said)];
    if (head.kind === "error") return isNewFile ? [{ lines, worth: 0.36 }] : [];
    return isNewWording ? [{ lines, worth: 0.9 }] : [];
  });
}

export function failurePicks(episodes: readonly Episode[], budgetBytes: number): Pick[] {
  const named = episodes.filter(({ head }) => head.kind === "failed");
  const tests = oneEachOf(named, (one, other) => detailOf(one) > detailOf(other));
  const names =
    tests.length <= CROWD
      ? tests
      : oneEachOf(named, (one, other) => one.head.body.length < other.head.body.length);
  const nameBytes = names.reduce((sum, { head }) => sum + Math.min(head.body.length, NAME_WIDTH) + 8, 0);
  const namesFit = nameBytes <= budgetBytes * NAMES_SHARE;
  // Some tools print the name of a test after its details.
  const namesTrail =
    episodes.find((episode) => episode.gist.length > 0 || episode.head.kind !== "failed")?.head.kind !==
    "failed";
  const detailed = new Set(tests.filter((episode) => detailOf(episode) > 0));
  const findings = episodes.filter((episode) => episode.head.kind !== "failed" || detailed.has(episode));
  return [
    ...names.map((episode) => ({
      lines: [episode.head.line],
      worth: namesFit ? 2 : findings.length === 0 ? 0.9 : 0.22,
      width: NAME_WIDTH,
      listed: tests.length > CROWD,
    })),
    ...findingPicks(findings, 1.6, namesTrail && !namesFit),
  ];
}

export function warningPicks(episodes: readonly Episode[], worth: number): Pick[] {
  return findingPicks(episodes, worth, false);
}
