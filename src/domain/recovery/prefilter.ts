/**
 * re2js is linear but slow, and the built-in engine is fast but can backtrack. This derives from a
 * compiled pattern a built-in one with nothing to backtrack over: a few short runs of characters, one
 * of which every match must contain. Only lines that hold such a run need the real engine.
 */
import type { RE2JS } from "re2js";

/** One step of re2js's program. The version is pinned, and a property test holds us to this reading. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  /** The other branch of a choice; on a character, whether case is ignored. */
  readonly arg: number;
  /** One character, or the bounds of ranges. */
  readonly runes: ArrayLike<number>;
}

interface Program {
  readonly inst: readonly Instruction[];
  readonly start: number;
}

type Run = readonly Instruction[];

interface Choice {
  readonly runs: readonly Run[];
  /** A guess at how often one of the runs begins at a given place in ordinary text. */
  readonly odds: number;
}

const OP = { choice: 1, choiceOrMatch: 2, fail: 5, match: 6, firstCharacter: 8 } as const;
const MAX_RUN_LENGTH = 12;
const MAX_BRANCHES = 16;
const MAX_RUNS = 128;
const MAX_DEPTH = 300;
const MAX_RANGES = 8;
const COMMON_CHARACTERS = 40;

const takesCharacter = ({ op }: Instruction): boolean => op >= OP.firstCharacter;

function successors({ op, out, arg }: Instruction): number[] {
  if (op === OP.choice || op === OP.choiceOrMatch) return [out, arg];
  return op === OP.match || op === OP.fail ? [] : [out];
}

function rangesOf({ runes }: Instruction): [number, number][] {
  return Array.from({ length: Math.ceil(runes.length / 2) }, (_, at) => {
    const low = runes[2 * at] ?? 0;
    return [low, runes[2 * at + 1] ?? low];
  });
}

function oddsOf(step: Instruction): number {
  if (step.runes.length > 2 * MAX_RANGES) return 1;
  const size = rangesOf(step).reduce((sum, [low, high]) => sum + high - low + 1, 0);
  return Math.min(1, size / COMMON_CHARACTERS);
}

function sourceOf(step: Instruction): string {
  if (step.runes.length > 2 * MAX_RANGES) return "[^]";
  const ranges = rangesOf(step).map((range) => range.map((rune) => `\\u{${rune.toString(16)}}`).join("-"));
  return `[${ranges.join("")}]`;
}

/** The steps that can come next from `counter`: characters, or the match itself. */
function nextSteps(program: Program, counter: number): Instruction[] {
  const counters = new Set([counter]);
  const steps: Instruction[] = [];
  for (const at of counters) {
    const step = program.inst[at] as Instruction;
    if (takesCharacter(step) || step.op === OP.match) steps.push(step);
    else for (const next of successors(step)) counters.add(next);
  }
  return steps;
}

/** Every way in which a match can go on from one character, as far as those ways stay few. */
function runsFrom(first: Instruction, follow: (step: Instruction) => Instruction[]): Choice {
  let runs: Run[] = [[first]];
  for (let length = 1; length < MAX_RUN_LENGTH; length++) {
    const longer = runs.flatMap((run) => {
      const steps = follow(run.at(-1) as Instruction);
      return steps.every(takesCharacter) ? steps.map((step) => [...run, step]) : [run];
    });
    if (longer.length > MAX_BRANCHES) break;
    runs = longer;
  }
  return choiceOf(runs);
}

function choiceOf(runs: readonly Run[]): Choice {
  const odds = runs.reduce((sum, run) => sum + run.reduce((product, step) => product * oddsOf(step), 1), 0);
  return { runs, odds };
}

/** The rarest runs that cut off every path to the match. Undefined where a path takes no character. */
function requiredRuns(program: Program): Choice | undefined {
  const following = new Map<Instruction, Instruction[]>();
  const follow = (step: Instruction): Instruction[] =>
    following.get(step) ?? (following.set(step, nextSteps(program, step.out)).get(step) as Instruction[]);
  const best = new Map<number, Choice | undefined>();
  const visit = (counter: number, depth: number): Choice | undefined => {
    if (best.has(counter)) return best.get(counter);
    const step = program.inst[counter] as Instruction;
    if (step.op === OP.match || depth > MAX_DEPTH) return undefined;
    // A path that loops back here must still leave by one of the ways that are being explored.
    best.set(counter, choiceOf([]));
    const branches = successors(step).map((next) => visit(next, depth + 1));
    const runs = [...new Set(branches.flatMap((branch) => branch?.runs ?? []))];
    const later = branches.includes(undefined) || runs.length > MAX_RUNS ? undefined : choiceOf(runs);
    const here = takesCharacter(step) ? runsFrom(step, follow) : undefined;
    const rarest = here !== undefined && here.odds <= (later?.odds ?? Infinity) ? here : later;
    best.set(counter, rarest);
    return rarest;
  };
  return visit(program.start, 0);
}

export function prefilterOf(pattern: RE2JS): RegExp {
  const runs = requiredRuns(pattern.re2().prog as Program)?.runs ?? [[]];
  const ignoresCase = runs.some((run) => run.some(({ arg }) => arg !== 0));
  return new RegExp(runs.map((run) => run.map(sourceOf).join("")).join("|"), ignoresCase ? "giu" : "gu");
}
