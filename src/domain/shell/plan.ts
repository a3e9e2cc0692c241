// Decides, from a command's text alone, what may be done to its output. Nothing is run.
import type { Config } from "../config/config.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import { limitsOf } from "../rules/rule.ts";
import { type Selected, staysLive } from "../rules/select.ts";
import type { Outcome, Treatment } from "../summary/treatment.ts";
import { flowOfSyntax } from "./flow.ts";
import { launchOfCommand } from "./launchers.ts";
import { hintsOf, type Part } from "./parts.ts";
import { beginsCommand, wordsOfPattern } from "./patterns.ts";
import { isKnown, literal, parseShell, type ShellNode, type SimpleCommand, type Syntax } from "./syntax.ts";

export interface PlanPolicy {
  readonly rules: RuleSet;
  readonly pruning: Pick<Config["pruning"], "enabled" | "exclude">;
}

export interface Plan {
  readonly treatment: Treatment;
  /** False when a pipe or a later command may have hidden a failure. */
  readonly exitProvesOutcome: boolean;
  /** Whether running it under `yarp run` is proven to change nothing. */
  readonly wrappable: boolean;
  /** The rule that decided, where one alone did. */
  readonly selected?: Selected;
  /** Why it gets this treatment, as a clause. */
  readonly reason: string;
}

type Decision = Pick<Plan, "treatment" | "selected" | "reason">;

export function planCommand(text: string, policy: PlanPolicy): Plan {
  const syntax = parseShell(text);
  const direct = bareCommand(syntax.tree);
  if (direct && isRecovery(direct)) {
    const reason = "it is a direct `yarp search` or `yarp read`, which bounds its own output";
    return { treatment: { kind: "recovery" }, exitProvesOutcome: true, wrappable: false, reason };
  }
  return planSyntax(syntax, direct?.text === text.trim() ? direct : undefined, policy);
}

/** Plans a program that is started without a shell. */
export function planArgv(argv: readonly string[], policy: PlanPolicy): Plan {
  const command: SimpleCommand = {
    type: "command",
    assignments: [],
    words: argv.map(literal),
    redirects: [],
    text: "",
  };
  return planSyntax({ tree: command, commands: [command] }, command, policy);
}

/** An explicit exit code beats an error flag, and neither counts where a failure may be hidden. */
export function outcomeOf(
  { exitProvesOutcome }: Pick<Plan, "exitProvesOutcome">,
  { exitCode, isError }: { readonly exitCode?: number | null; readonly isError: boolean },
): Outcome {
  if (!exitProvesOutcome) return "unknown";
  return (typeof exitCode === "number" ? exitCode !== 0 : isError) ? "failure" : "success";
}

function planSyntax(syntax: Syntax, alone: SimpleCommand | undefined, policy: PlanPolicy): Plan {
  const patterns = policy.pruning.exclude.map(wordsOfPattern);
  const { parts, exit } = flowOfSyntax(syntax, {
    rules: policy.rules,
    excludes: ({ invocations }) =>
      invocations.some(({ name, tool, args }) =>
        patterns.some(
          (pattern) => beginsCommand(pattern, [name, ...args]) || beginsCommand(pattern, [tool, ...args]),
        ),
      ),
    depth: 0,
    pipefail: false,
  });
  const decision = decide(parts, policy);
  const wrappable =
    decision.treatment.kind === "summary" &&
    decision.selected?.origin !== "project" &&
    alone !== undefined &&
    endsUnattended(alone);
  return { ...decision, exitProvesOutcome: exit !== "hidden", wrappable };
}

function decide(parts: readonly Part[], { rules, pruning }: PlanPolicy): Decision {
  const [first] = parts;
  const hints = hintsOf(parts);
  const cap = (reason: string): Decision => ({ treatment: { kind: "cap", hints }, reason });
  if (first === undefined) return cap("it prints nothing unless it fails");
  const paths = parts.flatMap((part) => (part.kind === "view" ? part.path : []));
  if (first.kind === "view" && paths.length === parts.length) {
    const path = [...new Set(paths)].join(", ");
    // Where one view ends and the next begins is not known.
    const firstLine = parts.length === 1 ? first.firstLine : undefined;
    const treatment: Treatment = { kind: "file-view", path, ...(firstLine !== undefined && { firstLine }) };
    return { treatment, reason: "it prints only lines of files" };
  }
  const stranger = parts.find((part) => part.kind === "unknown");
  if (stranger) return { ...cap(stranger.reason), selected: stranger.selected };
  const typed = parts.filter((part) => part.kind === "typed");
  if (first.kind !== "typed" || typed.length < parts.length)
    return cap("it prints a file among other output");
  if (!pruning.enabled) return cap("pruning.enabled is false");
  if (rules.refusal !== undefined) return cap(`a rule pack was refused (${rules.refusal})`);
  const { selected } = first;
  if (typed.some((part) => part.selected.rule !== selected.rule)) {
    if (typed.some((part) => part.selected.origin !== "built-in"))
      return cap("a pack's rule covers only a part of it");
    return {
      treatment: { kind: "summary", outputs: hints },
      reason: "a rule covers every command that prints",
    };
  }
  const rule =
    selected.rule.action === "reduce" ? limitsOf(selected.rule, selected.origin === "project") : undefined;
  return {
    treatment: { kind: "summary", outputs: hints, ...(rule && { rule }) },
    selected,
    reason: `rule ${selected.rule.id} matches`,
  };
}

/** The command, if the text is one program with words that need no variable. */
function bareCommand(tree: ShellNode | undefined): SimpleCommand | undefined {
  if (tree?.type !== "command" || tree.assignments.length > 0 || tree.redirects.length > 0) return undefined;
  return tree.words.every(isKnown) ? tree : undefined;
}

function isRecovery({ words }: SimpleCommand): boolean {
  const [program, action, ...args] = words.map(({ value }) => value);
  const options = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const asksForHelp = options.some(
    (word, at) => /^(-h|--help)$/.test(word) && !/^(-e|--regexp)$/.test(options[at - 1] ?? ""),
  );
  return program === "yarp" && (action === "search" || action === "read") && !asksForHelp;
}

function endsUnattended(command: SimpleCommand): boolean {
  const { live, script, program } = launchOfCommand(command);
  return !live && script === undefined && !staysLive(program);
}
