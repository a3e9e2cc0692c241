// Expands the table into rules, one program at a time, so that starting costs next to nothing.
import type { Match, Rule } from "../rule.ts";
import { BUILT_IN_TABLE, type Verdict } from "./table.ts";

export const BUILT_IN_PACK = {
  id: "yarp-builtins",
  /** SHA-256 of the table as JSON. A test holds it true, which spares every plan the hashing. */
  sourceDigest: "9c2d774a5e6c6b3e6e27b68e4a99ab05ad2f4c22a0c0f1d44027ed08e004d4f2",
};

export interface BuiltIns {
  readonly rules: readonly Rule[];
  readonly live: readonly Match[];
}

type Entry = readonly [family: string, forms: Partial<Record<Verdict, string>>];

let entries: Map<string, Entry[]> | undefined;
const expanded = new Map<string, BuiltIns>();

function entriesByProgram(): Map<string, Entry[]> {
  if (entries) return entries;
  entries = new Map();
  for (const [family, rows] of Object.entries(BUILT_IN_TABLE)) {
    for (const [programs, forms] of rows) {
      for (const program of programs.split(" ")) {
        entries.set(program, [...(entries.get(program) ?? []), [family, forms]]);
      }
    }
  }
  return entries;
}

export function builtInsFor(program: string): BuiltIns {
  const known = expanded.get(program);
  if (known) return known;
  const rules = new Map<string, Rule>();
  const live: Match[] = [];
  for (const [family, verdicts] of entriesByProgram().get(program) ?? []) {
    for (const [verdict, forms] of Object.entries(verdicts) as [Verdict, string][]) {
      for (const form of forms.split("|")) {
        const match = matchOf(program, form);
        // Forms that differ only in case or punctuation are told apart by a number.
        const name = `${family}/${`${program} ${form}`
          .replaceAll("++", "xx")
          .toLowerCase()
          .match(/[a-z\d]+/g)
          ?.join("-")}`;
        const id = rules.has(name) ? `${name}-${rules.size}` : name;
        if (verdict === "live") live.push(match);
        else rules.set(id, ruleOf(id, match, verdict));
      }
    }
  }
  const builtIns = { rules: [...rules.values()], live };
  if (rules.size > 0) expanded.set(program, builtIns);
  return builtIns;
}

export function allBuiltInRules(): Rule[] {
  return [...entriesByProgram().keys()].flatMap((program) => builtInsFor(program).rules);
}

function matchOf(program: string, form: string): Match {
  const words = form === "" ? [] : form.split(" ");
  return {
    program: [program],
    argv_prefix: words.filter((word) => !/^[-+]/.test(word)),
    argv_contains_all: words.filter((word) => /^[-+]/.test(word)).map((word) => word.replace(/^\+/, "")),
  };
}

function ruleOf(id: string, match: Match, verdict: Exclude<Verdict, "live">): Rule {
  if (verdict === "exact") return { id, match, action: "passthrough" };
  if (verdict === "filter") return { id, match, action: "transform", transform: { kind: "line_preserving" } };
  return { id, match, action: "reduce", reducer: { kind: `${verdict}_summary` } };
}
