// Rules and packs as the `rules` commands print them.
import { allBuiltInRules, BUILT_IN_PACK } from "./built-in/rules.ts";
import type { Pack, RuleSet } from "./rule-set.ts";
import type { Rule } from "./rule.ts";

export interface ListedRule {
  readonly packId: string;
  readonly rule: Rule;
}

export function describePack({ id, rules, sourceDigest }: Pack): string {
  return `pack: ${id}\nrules: ${rules.length}\nsource_sha256: ${sourceDigest}\n`;
}

export function listRules({ packs }: RuleSet): ListedRule[] {
  return [{ id: BUILT_IN_PACK.id, rules: allBuiltInRules() }, ...packs].flatMap(({ id, rules }) =>
    rules.map((rule) => ({ packId: id, rule })),
  );
}

/** Every key is present, with null for a part that the action does not take. */
export function ruleAsJson({ packId, rule: { id, match, action, ...parts } }: ListedRule): object {
  return {
    pack_id: packId,
    rule_id: id,
    match: { argv_prefix: [], argv_contains_all: [], ...match },
    action,
    reducer: null,
    transform: null,
    success: null,
    failure: null,
    ...parts,
  };
}

/** Pack, id, effect and the commands that it matches. */
export function ruleAsColumns({ packId, rule }: ListedRule): string[] {
  const { program, argv_prefix: prefix = [], argv_contains_all: contained = [] } = rule.match;
  const words = [program.join("|"), ...prefix, ...contained.map((token) => `... ${token}`)];
  return [packId, rule.id, rule.action === "reduce" ? rule.reducer.kind : rule.action, words.join(" ")];
}
