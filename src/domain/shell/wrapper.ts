// The `yarp run` command line that stands in for a command, and the check of what it claims.
import type { RuleSet } from "../rules/rule-set.ts";
import type { Plan } from "./plan.ts";
import { quote, quoteWords } from "./quote.ts";

/** The archived call that a wrapped command joins. */
export interface WrappedCall {
  readonly agent: string;
  readonly account: string;
  readonly session: string;
  readonly call: string;
}

/** What the planner saw, as a wrapper's flags repeat it. */
export interface Claim {
  readonly selected?: { readonly pack: string; readonly rule: string; readonly digest: string };
  readonly packs: readonly {
    readonly path: string;
    readonly sourceDigest?: string;
    readonly compiledDigest?: string;
  }[];
}

export function wrapperText(
  command: string,
  { wrappable, selected }: Plan,
  rules: RuleSet,
  call?: WrappedCall,
  program = "yarp",
): string | undefined {
  if (!wrappable || selected === undefined) return undefined;
  const flags: (readonly [string, string])[] = [
    ["selected-pack", selected.pack.id],
    ["selected-rule", selected.rule.id],
    ["selected-digest", selected.pack.sourceDigest],
  ];
  // `yarp run` would take a project's pack for the user's own. No rule of it was selected, so it can stay out.
  for (const { path, sourceDigest, compiledDigest } of rules.packs.filter(
    ({ origin }) => origin === "user",
  )) {
    flags.push(
      ["rule-pack", path],
      ["rule-pack-digest", sourceDigest],
      ["rule-pack-compiled-digest", compiledDigest],
    );
  }
  if (call)
    for (const key of ["agent", "account", "session", "call"] as const)
      flags.push([`archive-${key}`, call[key]]);
  if (flags.some(([, value]) => value.includes("\0"))) return undefined;
  return `${quoteWords([program])} run ${flags.map(([name, value]) => `--${name} ${quote(value)}`).join(" ")} -- ${command.trim()}`;
}

/** How the rules now differ from those that the wrapper was planned with, if they do. */
export function disagreementWith(claim: Claim, { selected }: Plan, rules: RuleSet): string | undefined {
  if (rules.refusal !== undefined) return rules.refusal;
  for (const { path, sourceDigest, compiledDigest } of claim.packs) {
    const pack = rules.packs.find(
      (loaded) => loaded.compiledDigest === compiledDigest && loaded.sourceDigest === sourceDigest,
    );
    if (compiledDigest !== undefined && pack === undefined)
      return `rule pack ${path} has changed since the command was planned`;
  }
  if (claim.selected === undefined) return undefined;
  const { pack, rule, digest } = claim.selected;
  const agrees =
    selected?.pack.id === pack && selected.rule.id === rule && selected.pack.sourceDigest === digest;
  return agrees
    ? undefined
    : `the command was planned with rule ${rule} of ${pack}, which has changed or no longer applies`;
}
