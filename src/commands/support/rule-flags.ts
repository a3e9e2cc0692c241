// Turns flags and the configuration into a rule set.
import { relative, resolve } from "node:path";
import { environment, ruleLoader, type Services } from "../../container.ts";
import type { Config } from "../../domain/config/config.ts";
import { YarpError } from "../../domain/errors.ts";
import type { RuleSet } from "../../domain/rules/rule-set.ts";
import { type Plan, planArgv } from "../../domain/shell/plan.ts";
import { disagreementWith } from "../../domain/shell/wrapper.ts";
import { usageError } from "./arguments.ts";
import type { FlagValues } from "./command.ts";
import { RULE_PACK, type RUN_RULE_FLAGS } from "./wrapper-flags.ts";

export const RULE_FLAGS = {
  "rule-pack": RULE_PACK,
  "project-root": {
    type: "string",
    valueName: "DIR",
    description: "Give the packs that follow, which must lie inside DIR, a project's limits.",
  },
} as const;

export function rulesOf(
  flags: FlagValues<typeof RULE_FLAGS>,
  { rules }: Pick<Config, "rules">,
  services: Services,
): RuleSet {
  const absolute = (path: string): string => resolve(services.get(environment).workingDirectory, path);
  const given = (flags["rule-pack"] ?? []).map(absolute);
  const load = services.get(ruleLoader);
  if (flags["project-root"] === undefined) return load({ packs: [...rules.packs, ...given] });
  const trustedProject = absolute(flags["project-root"]);
  const inProject = given.map((path) => relative(trustedProject, path));
  const isOutside = (path: string): boolean => path === "" || path.split("/")[0] === "..";
  const first = inProject.findIndex((path) => !isOutside(path));
  const projectPacks = inProject.slice(first);
  if (first < 0 || projectPacks.some(isOutside))
    throw usageError("--project-root needs a --rule-pack after it, and each must lie inside it");
  return load({ packs: [...rules.packs, ...given.slice(0, first)], trustedProject, projectPacks });
}

/** The same, for a command that has no use for rules that could not be loaded. */
export function requiredRules(
  flags: FlagValues<typeof RULE_FLAGS>,
  config: Pick<Config, "rules">,
  services: Services,
): RuleSet {
  const rules = rulesOf(flags, config, services);
  if (rules.refusal !== undefined) throw new YarpError("data", rules.refusal);
  return rules;
}

/** Plans a command for `yarp run`. With a disagreement, its output has to stay as it is. */
export function planRun(
  argv: readonly string[],
  flags: FlagValues<typeof RUN_RULE_FLAGS>,
  config: Pick<Config, "rules" | "pruning">,
  services: Services,
): { plan: Plan; disagreement?: string } {
  const { "selected-pack": pack, "selected-rule": rule, "selected-digest": digest } = flags;
  const {
    "rule-pack": paths = [],
    "rule-pack-digest": sources = [],
    "rule-pack-compiled-digest": compiled = [],
  } = flags;
  const selected = pack && rule && digest ? { pack, rule, digest } : undefined;
  if (selected === undefined && (pack ?? rule ?? digest) !== undefined) {
    throw usageError("--selected-pack, --selected-rule and --selected-digest go together, each with a value");
  }
  if (sources.length !== compiled.length || (sources.length > 0 && sources.length !== paths.length)) {
    throw usageError(
      "give --rule-pack-digest and --rule-pack-compiled-digest for every --rule-pack, or for none",
    );
  }
  const rules = rulesOf({ "rule-pack": paths }, config, services);
  const plan = planArgv(argv, { rules, pruning: config.pruning });
  const packs = paths.map((path, at) => ({ path, sourceDigest: sources[at], compiledDigest: compiled[at] }));
  return { plan, disagreement: disagreementWith({ selected, packs }, plan, rules) };
}
