// What one simple command prints.
import { exactForm, exactSetting } from "../rules/options.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import { outputsOf } from "../rules/rule.ts";
import { isSelected, type Selected, selectRule } from "../rules/select.ts";
import type { OutputKind } from "../summary/treatment.ts";
import { lineWindowOf } from "./file-views.ts";
import { labelOf } from "./label.ts";
import type { Launch } from "./launchers.ts";
import { isKnown, type SimpleCommand } from "./syntax.ts";

/** A stretch of a command line's output. */
export type Part =
  | { readonly kind: "typed"; readonly selected: Selected; readonly hints: readonly OutputKind[] }
  | { readonly kind: "view"; readonly path: string; readonly firstLine: number | undefined }
  | {
      readonly kind: "unknown";
      readonly reason: string;
      readonly hints: readonly OutputKind[];
      /** The rule, if one said so. */
      readonly selected?: Selected;
    };

export function unknown(reason: string, hints: readonly OutputKind[] = []): Part {
  return { kind: "unknown", reason, hints };
}

export function hintsOf(parts: readonly Part[]): OutputKind[] {
  return [...new Set(parts.flatMap((part) => (part.kind === "view" ? [] : part.hints)))];
}

export function partOf(command: SimpleCommand, launch: Launch, rules: RuleSet): Part {
  const { program, invocations } = launch;
  const selection = selectRule(invocations, rules);
  const view = viewOf(command, launch);
  if (view && !(isSelected(selection) && selection.origin === "user" && selection.rule.action === "reduce"))
    return view;
  if (selection === undefined) return unknown(`no rule covers ${labelOf(launch)}`, hintsFromName(launch));
  if (!isSelected(selection)) {
    return unknown(`several rules match (${selection.candidates.map(({ rule }) => rule.id).join(", ")})`);
  }
  const { rule } = selection;
  if (rule.action !== "reduce") {
    const reason = rule.action === "passthrough" ? "keeps this form exact" : "only passes lines on";
    return { kind: "unknown", reason: `rule ${rule.id} ${reason}`, hints: [], selected: selection };
  }
  const named = [...(rule.match.argv_prefix ?? []), ...(rule.match.argv_contains_all ?? [])];
  const exact =
    exactForm(program.args) ??
    exactSetting([...command.assignments, ...command.words].map(({ value }) => value));
  const isAskedFor =
    selection.origin === "user" && named.some((token) => exact?.split("=")[0] === token.split("=")[0]);
  if (exact !== undefined && !isAskedFor)
    return unknown(`${exact} asks for exact or machine-readable output`);
  const hints = outputsOf(rule);
  const variable = command.words.find((word) => !isKnown(word));
  if (variable) return unknown(`${variable.value} is known only when the command runs`, hints);
  return { kind: "typed", selected: selection, hints };
}

function viewOf({ words }: SimpleCommand, { program }: Launch): Part | undefined {
  const window = lineWindowOf(program);
  if (window === undefined || window.files.length === 0) return undefined;
  const isOneFile =
    window.files.length === 1 && words.every(({ form }) => form === "literal" || form === "quoted-variable");
  return { kind: "view", path: window.files.join(", "), firstLine: isOneFile ? window.firstLine : undefined };
}

/** A script's name proves nothing, but `./run-tests.sh` is worth a guess. */
function hintsFromName({ program: { name, tool, args } }: Launch): OutputKind[] {
  const script = /^(bash|sh|zsh|python|node|ruby)$/.test(tool) ? (args[0] ?? "") : name;
  const words = script
    .slice(-64)
    .toLowerCase()
    .split(/[^a-z]+/);
  if (words.some((word) => /^(tests?|specs?|e2e|check|ci|verify)$/.test(word))) return ["test"];
  return words.some((word) => /^(build|compile|lint)$/.test(word)) ? ["build"] : [];
}
