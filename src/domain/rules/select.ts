import { BUILT_IN_PACK, builtInsFor } from "./built-in/rules.ts";
import { asksToStayLive, firstOperand, fromSubcommand, hasArgument } from "./options.ts";
import type { LoadedPack, RuleSet } from "./rule-set.ts";
import type { Match, Rule } from "./rule.ts";

// For these, `-DDEBUG` is one flag, and not `-E` among others.
const JOINS_VALUE_TO_FLAG = /^(gcc|g\+\+|cc|c\+\+|clang|clang\+\+|gfortran|nvcc|cmake|ninja|ctest)$/;

/** One program with its arguments. `npx jest` is two: the launcher, and what it starts. */
export interface Invocation {
  /** The program's file name. */
  readonly name: string;
  /** The well-known tool that it is, without a version in the name. Empty for a script in the project. */
  readonly tool: string;
  readonly args: readonly string[];
}

export interface Selected {
  readonly rule: Rule;
  readonly pack: { readonly id: string; readonly sourceDigest: string };
  readonly origin: LoadedPack["origin"] | "built-in";
}

/** Several rules of equal standing match, so none is used. */
export interface Ambiguous {
  readonly candidates: readonly Selected[];
}

export function isSelected(selection: Selected | Ambiguous | undefined): selection is Selected {
  return selection !== undefined && "rule" in selection;
}

/** The user's packs come first. A project's may keep output exact, but otherwise only fills gaps. */
export function selectRule(
  invocations: readonly Invocation[],
  rules: RuleSet,
): Selected | Ambiguous | undefined {
  const project = fromPacks(invocations, rules, "project");
  if (isSelected(project) && project.rule.action === "passthrough") return project;
  return fromPacks(invocations, rules, "user") ?? fromBuiltIns(invocations) ?? project;
}

/** Whether the program may keep running or ask a question, so that its output must not be held back. */
export function staysLive({ tool, args }: Invocation): boolean {
  // On a terminal, vitest watches unless it is told not to.
  if (tool === "vitest" && !args.includes("run") && !args.includes("--run")) return true;
  return asksToStayLive(args) || builtInsFor(tool).live.some(builtInMatcher(tool, args));
}

function fromPacks(
  invocations: readonly Invocation[],
  { packs }: RuleSet,
  origin: LoadedPack["origin"],
): Selected | Ambiguous | undefined {
  const candidates = packs
    .filter((pack) => pack.origin === origin)
    .flatMap((pack) =>
      pack.rules
        .filter(({ match }) => invocations.some((invocation) => matchesInPack(match, invocation)))
        .map((rule) => ({ rule, pack, origin })),
    );
  const exact = candidates.find(({ rule }) => rule.action === "passthrough");
  return exact ?? (candidates.length > 1 ? { candidates } : candidates[0]);
}

function matchesInPack(match: Match, { name, tool, args }: Invocation): boolean {
  if (!match.program.includes(name) && !match.program.includes(tool)) return false;
  const { argv_prefix: prefix = [], argv_contains_all: contained = [] } = match;
  const begins = (words: readonly string[]): boolean => prefix.every((token, at) => token === words[at]);
  return (
    (begins(args) || begins(fromSubcommand(tool, args))) &&
    contained.every((token) => hasArgument(args, token))
  );
}

function fromBuiltIns(invocations: readonly Invocation[]): Selected | undefined {
  for (const { tool, args } of invocations) {
    const matches = builtInMatcher(tool, args);
    const [rule] = builtInsFor(tool)
      .rules.filter(({ match }) => matches(match))
      .toSorted((one, other) => rank(other) - rank(one));
    if (rule) return { rule, pack: BUILT_IN_PACK, origin: "built-in" };
  }
  return undefined;
}

function rank({ action, match }: Rule): number {
  return (
    (action === "passthrough" ? 100 : 0) +
    (match.argv_prefix?.length ?? 0) +
    (match.argv_contains_all?.length ?? 0)
  );
}

function builtInMatcher(tool: string, args: readonly string[]): (match: Match) => boolean {
  const words = fromSubcommand(tool, args);
  // Gradle names a task with its project, as in `:app:test`.
  const names = tool.startsWith("gradle")
    ? words.map((word) => word.slice(word.lastIndexOf(":") + 1))
    : words;
  // What follows a script's name is the script's.
  const flags = tool === "node" ? args.slice(0, firstOperand(args, "-r --require --import --loader")) : args;
  const contains = (token: string): boolean => {
    if (!token.startsWith("-")) return names.some((name) => isNamed(token, name));
    return JOINS_VALUE_TO_FLAG.test(tool) ? flags.includes(token) : hasArgument(flags, token);
  };
  return ({ argv_prefix: prefix = [], argv_contains_all: contained = [] }) =>
    prefix.every((token, at) => isNamed(token, words[at] ?? "")) && contained.every(contains);
}

function isNamed(token: string, word: string): boolean {
  if (!token.endsWith("*")) return token === word;
  return word.startsWith(token.slice(0, -1)) && /^s?($|[:_A-Z-])/.test(word.slice(token.length - 1));
}
