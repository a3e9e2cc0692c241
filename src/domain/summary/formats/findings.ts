/** Errors, warnings and the details of failed tests: each distinct one in full, a repeated one once. */
import { indentOf, type Line, opening } from "../line.ts";
import type { Pick } from "../pick.ts";
import { mix, shapesOf, Tally } from "../shape.ts";
import { isInStep, startsStep } from "./labels.ts";
import { type Episode, isDiagnostic } from "./episodes.ts";
import type { Entry } from "./line-kinds.ts";
import { PATTERNS } from "./patterns.ts";

/** Up to this many findings of one sort are each a finding of their own; more are one finding, repeated. */
export const FEW = 10;
/** Up to this many, each file of a repeated failure is still worth a look. */
const MANY = 50;
const [CONTEXT_LINES, CONTEXT_WIDTH] = [12, 200];
/** One record of a JSON log may be all that there is to know. */
const LONE_WIDTH = 900;
const HEADING_REACH = 400;
const BARE_PATH = /^\S*\w\.\w{1,8}:?$/;
/** What differs between two reports of the same fault: places, addresses, times, threads, padding. */
const CIRCUMSTANCE =
  /(?<!\S)\S*\.[A-Za-z]\w{0,6}[:(]\d[\d,:)]*|^\d+:\d+|0x[\da-f]+|\b\d[\d.]* ?m?s\b|\(\d+\)|^thread '.*'|[\s─━]+/g;

interface Finding {
  readonly episode: Episode;
  /** Equal for findings that say the same thing about different places. */
  readonly wording: string;
  /** Equal for findings that differ only in names and numbers. */
  readonly sort: number;
  /** It has a message in new words, or a line of a new form. */
  readonly isNews: boolean;
}

function spokenOf({ head, gist }: Episode): readonly Entry[] {
  if (head.kind === "failed") return gist;
  return isDiagnostic(head) || head.kind === "logged-warning" ? [head] : [head, ...gist];
}

/** Some tools print each diagnostic again at the end. */
function withoutReprints(episodes: readonly Episode[]): Episode[] {
  const seen = new Tally<string>();
  return episodes.filter(
    ({ head }) => !isDiagnostic(head) || head.location === undefined || seen.add(head.body) === 0,
  );
}

function findingsOf(episodes: readonly Episode[]): Finding[] {
  const [shapes, skeletons] = [new Tally<number>(), new Tally<number>()];
  const spoken = episodes.map((episode) =>
    spokenOf(episode).map(({ body, kind }) => {
      const text = body.replace(CIRCUMSTANCE, " ").trim();
      const { shape, skeleton } = shapesOf(text);
      const [isNewShape, isNewSkeleton] = [shapes.add(shape) === 0, skeletons.add(skeleton) === 0];
      return { text, shape, skeleton, isNews: kind === "other" ? isNewSkeleton : isNewShape };
    }),
  );
  return episodes.map((episode, index) => {
    const lines = spoken[index] ?? [];
    // A line that is always there and always different quotes the test's source, and tells no fault from another.
    const telling = lines.filter(
      ({ shape, skeleton }) => shapes.of(shape) > FEW || skeletons.of(skeleton) <= FEW,
    );
    const sort = [...new Set((telling.length > 0 ? telling : lines).map(({ shape }) => shape))].reduce(
      mix,
      0,
    );
    const isNews = lines.length === 0 || lines.some((line) => line.isNews);
    return { episode, sort, isNews, wording: lines.map(({ text }) => text).join("\n") };
  });
}

/** The lines that say where an entry belongs: the file above a linter's findings, the step of a CI job. */
function headingsOf({ line, location }: Entry): Line[] {
  const above = (isHeading: (line: Line) => boolean): Line[] => {
    let one = line.before;
    for (let reach = HEADING_REACH; one && reach > 0 && !isHeading(one); reach--) one = one.before;
    return one && isHeading(one) ? [one] : [];
  };
  const wantsFile = location === undefined && indentOf(opening(line)) > 0;
  const files = wantsFile
    ? above((one) => /^\S/.test(opening(one))).filter((one) => BARE_PATH.test(opening(one)))
    : [];
  return isInStep(line) ? [...files, ...above(startsStep)] : files;
}

export const linesOf = (entries: readonly Entry[]): Line[] => entries.map(({ line }) => line);

/** What a reader needs to find the finding and know what it says. */
function outlineOf({ head, title, gist, places }: Episode, headings: Line[]): Line[] {
  const isPlacedAbove = title.some((entry) => entry !== head && entry.kind === "frame");
  const place =
    !isPlacedAbove && (head.location === undefined || !isDiagnostic(head)) ? places.slice(0, 1) : [];
  const message = isDiagnostic(head) ? [] : gist.slice(0, 1);
  return [...linesOf([...title, ...message, ...place]), ...headings];
}

interface Depth {
  readonly isMajor: boolean;
  /** How full the summary may get with lines that only add comfort, such as quoted source. */
  readonly leeway: number;
  /** The lines of earlier findings: when one comes again it is the tool's boilerplate. */
  readonly said: Set<string>;
}

function detailPicks(episode: Episode, { isMajor, leeway, said }: Depth): Pick[] {
  const { head, gist, places, rest } = episode;
  const picks: Pick[] = [];
  const add = ({ line, body }: Entry, worth: number): void => {
    picks.push({ lines: [line], worth: said.has(body) ? Math.min(worth, leeway) : worth, needs: head.line });
    said.add(body);
  };
  gist.forEach((entry, index) => add(entry, isMajor ? 1.3 - index * 0.02 : leeway));
  places.slice(0, 6).forEach((entry, index) => {
    const isTelling = isMajor && (index === 0 || (index < 3 && entry.kind !== "other"));
    add(entry, isTelling ? 1.25 - index * 0.1 : leeway - index * 0.02);
    // A second trace has a caption, such as "freed by thread T0 here:", without which it reads as the first.
    const caption = rest.findLast(
      ({ line, body }) =>
        body.endsWith(":") && line.number < entry.line.number && line.number >= entry.line.number - 3,
    );
    if (caption && entry.kind === "frame")
      picks.push({ lines: [caption.line], worth: leeway * 2, needs: entry.line });
  });
  const pointedAt = rest.find(({ body }) => body.startsWith(">"));
  if (pointedAt) add(pointedAt, leeway * 2);
  // What follows is shown as a whole from the top, since lines picked out of it would be hard to read.
  let line = (head.kind === "failed" ? gist[0] : undefined)?.line ?? head.line;
  const own = new Set(linesOf([...gist, ...places, ...rest]));
  for (let step = 0; step < CONTEXT_LINES && line.after; step++) {
    const [needs, next] = [line, line.after];
    if (!own.has(next) && !PATTERNS.ruler.test(opening(next))) break;
    if (opening(next) === "" && head.kind !== "failed" && step > 2) break;
    picks.push({ lines: [next], worth: leeway - step * 0.005, needs, width: CONTEXT_WIDTH });
    line = next;
  }
  return picks;
}

/** Findings of a worth above 1 are failures, and get their details whatever these cost. */
export function findingPicks(episodes: readonly Episode[], worth: number, withNextName = false): Pick[] {
  const findings = findingsOf(withoutReprints(episodes));
  const [wordings, sorts, variants] = [new Tally<string>(), new Tally<number>(), new Tally<number>()];
  for (const { wording, sort } of findings) {
    sorts.add(sort);
    if (wordings.add(wording) === 0) variants.add(sort);
  }
  const [seenWordings, seenFiles] = [new Tally<string>(), new Tally<string>()];
  const [seenVariants, seenSkeletons] = [new Tally<number>(), new Tally<number>()];
  const [isMajor, stale] = [worth > 1, new Set<number>()];
  const depth = { isMajor, leeway: isMajor ? 0.3 : worth * 0.35, said: new Set<string>() };
  // Among failures that repeat, the few that do not are the news.
  const loners = findings.filter(({ sort }) => sorts.of(sort) === 1).length;
  const isOddOneOut = ({ head }: Episode, sort: number): boolean =>
    head.kind === "failed" && loners <= FEW && findings.length > 2 * FEW && sorts.of(sort) === 1;
  return findings.flatMap(({ episode, wording, sort, isNews }): Pick[] => {
    const { head, places, nextName } = episode;
    const isNewWording = seenWordings.add(wording) === 0;
    const variant = isNewWording ? seenVariants.add(sort) : Infinity;
    const isRepeated = wordings.of(wording) > FEW;
    const isFlood = variants.of(sort) > FEW && !isRepeated;
    // In a flood, the stray lines that fall into a finding make it no other fault.
    const isStale =
      findings.length > MANY &&
      !isNews &&
      sorts.of(sort) * 2 < findings.length &&
      variant === 0 &&
      head.kind !== "error";
    if (isStale) stale.add(sort);
    if (stale.has(sort) && sorts.of(sort) > 1) return [];
    const isFirst = isNewWording && !(isFlood && variant > 0);
    if (!isFirst && !isMajor) return [];
    const headings = headingsOf(head);
    const lines = outlineOf(episode, headings);
    if (withNextName && nextName) lines.push(nextName.line);
    const file = (head.location ?? places[0]?.location ?? headings[0]?.text ?? "").replace(/[:("].*/, "");
    const isNewFile = seenFiles.add(`${sort} ${file}`) === 0;
    if (isFirst) {
      const repeats = isFlood ? sorts.of(sort) : isMajor && sorts.of(sort) <= FEW ? 0 : wordings.of(wording);
      // The first of each sort goes before the second of any, and warnings that look alike soon tire.
      const fatigue = isMajor ? Math.min(variant, 9) * 0.01 : seenSkeletons.add(head.skeleton) * 0.08;
      const picks = [
        {
          lines,
          worth: worth - fatigue,
          repeats,
          width: isMajor && findings.length <= 3 ? LONE_WIDTH : undefined,
        },
        ...detailPicks(episode, depth),
      ];
      return isOddOneOut(episode, sort) ? picks.map(promoted) : picks;
    }
    if (sorts.of(sort) <= FEW) return [{ lines, worth: 1.32 }, ...detailPicks(episode, depth)];
    const isSurveyable = sorts.of(sort) <= MANY;
    if (isNewFile && isSurveyable) return [{ lines, worth: 1 }];
    if (head.kind === "error") return isNewFile ? [{ lines, worth: 0.36 }] : [];
    return isNewWording ? [{ lines, worth: isSurveyable ? 0.7 : 0.4 }] : [];
  });
}

function promoted(pick: Pick): Pick {
  return pick.worth > 1 ? { ...pick, worth: pick.worth + 0.35 } : pick;
}
