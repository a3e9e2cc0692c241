/** Breadth before depth: every failed test is named before any is detailed. */
import type { Pick } from "../pick.ts";
import { Tally } from "../shape.ts";
import { type Episode, isMessage } from "./episodes.ts";
import { findingPicks, linesOf } from "./findings.ts";

const NAME_WIDTH = 200;
/** More names than this are listed without a marker between each two. */
const CROWD = 20;
/** Names go before any detail if they fit in this share of the budget. */
const NAMES_SHARE = 0.8;
const MOST_NAMES_OF_ONE_FAULT = 64;
const NAME_OPENING = /^(?:[^\w\s]+|(?:FAIL(?:ED)?|ERROR|fail|not ok|test|rspec \S+)\b|\d+\)? +(?:- )?| )+/;
const NAME_CLOSING = / (?:\(?[\d.]+ ?m?s\)?$|(?:\.\.\. )?FAIL(?:ED)?\b|(?:stdout )?[-_─]{2}|- |\(|\[)|:$/;

/** The last part of a test's name, which is the same wherever a tool repeats it. */
function nameOf({ title }: Episode): string {
  const full = title.at(-1)?.body.replace(NAME_OPENING, "") ?? "";
  const last = full.split(/::| [>›] /).at(-1) ?? "";
  const end = last.search(NAME_CLOSING);
  return (end < 0 ? last : last.slice(0, end)).trim();
}

/** The episodes of each failed test: tools name a test as it runs, over its details, and in a closing list. */
function byTest(named: readonly Episode[]): Episode[][] {
  const seen = new Tally<string>();
  const tests = new Map<string, Episode[]>();
  for (const episode of named) {
    const [name, { body }] = [nameOf(episode), episode.head];
    // Two tests may share a name, but then it comes up twice in the same dress.
    const dress = `${body.slice(0, 1).replace(/\w/, "")} ${episode.title.length} ${isDetailed(episode)}`;
    const id = `${name} ${seen.add(`${dress} ${name}`)}`;
    tests.set(id, [...(tests.get(id) ?? []), episode]);
  }
  return [...tests.values()];
}

const isDetailed = ({ gist, places }: Episode): boolean => places.length > 0 || gist.some(isMessage);
const detailOf = ({ gist, places }: Episode): number => gist.length + 3 * Math.min(places.length, 1);
const titleBytes = ({ title }: Episode): number =>
  title.reduce((sum, { body }) => sum + Math.min(body.length, NAME_WIDTH) + 8, 0);

function best(episodes: readonly Episode[], merit: (episode: Episode) => number): Episode {
  return episodes.reduce((one, other) => (merit(other) > merit(one) ? other : one));
}

export function failurePicks(episodes: readonly Episode[], budgetBytes: number): Pick[] {
  const tests = byTest(episodes.filter(({ head }) => head.kind === "failed"));
  const fullest = tests.map((test) => best(test, detailOf));
  const isCrowd = tests.length > CROWD;
  const names = isCrowd ? tests.map((test) => best(test, (episode) => -titleBytes(episode))) : fullest;
  const messages = new Tally<string>();
  const isOneFault = fullest.some(
    ({ gist }) => gist[0] && messages.add(gist[0].body) > MOST_NAMES_OF_ONE_FAULT,
  );
  const namesFit =
    !isOneFault && names.reduce((sum, name) => sum + titleBytes(name), 0) <= budgetBytes * NAMES_SHARE;
  // Where details come later, what follows a bare name is only the next test's output.
  const hasDetails = episodes.filter(isDetailed).length * 4 >= tests.length;
  const detailed = new Set(fullest.filter((test) => (hasDetails ? isDetailed(test) : detailOf(test) > 0)));
  const findings = episodes.filter((episode) => episode.head.kind !== "failed" || detailed.has(episode));
  // Some tools print the name of a test after its details.
  const namesTrail = findings[0]?.head.kind !== "failed";
  const worth = namesFit ? 2 : findings.length === 0 ? 0.9 : 0.22;
  return [
    ...names.map(({ title }) => ({ lines: linesOf(title), worth, width: NAME_WIDTH, listed: isCrowd })),
    ...findingPicks(findings, 1.6, namesTrail && !namesFit),
  ];
}
