// Follows output and exit codes through lists, pipes and redirects.
import { firstOperand } from "../rules/options.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import { isSelected, selectRule } from "../rules/select.ts";
import { lineWindowOf } from "./file-views.ts";
import { type Launch, launchOfCommand } from "./launchers.ts";
import { hintsOf, type Part, partOf, unknown } from "./parts.ts";
import { isSetUp } from "./set-up.ts";
import {
  isKnown,
  parseShell,
  type Redirect,
  type ShellNode,
  type SimpleCommand,
  type Syntax,
} from "./syntax.ts";

export interface Flow {
  /** What reaches the agent, in order. */
  readonly parts: readonly Part[];
  /** `set-up` does no work whose outcome matters. `hidden` may exit 0 although its work failed. */
  readonly exit: "set-up" | "proof" | "hidden";
}

export interface Shell {
  readonly rules: RuleSet;
  /** Commands that the user has taken out of summaries. */
  readonly excludes: (launch: Launch) => boolean;
  readonly depth: number;
  pipefail: boolean;
}

const MAX_SHELL_DEPTH = 3;
// These pick or trim lines, which still look like their source's.
const LINE_PICKER = /^(grep|egrep|fgrep|rg|sed|awk|cut|tr|tac|nl|column|less|more|head|tail)$/;

export function flowOfSyntax({ tree, commands }: Syntax, shell: Shell): Flow {
  if (tree) return flowOf(tree, shell);
  const hints = hintsOf(commands.flatMap((command) => commandFlow(command, shell).parts));
  return { parts: [unknown("it is more than a plain list or pipeline of commands", hints)], exit: "hidden" };
}

function flowOf(node: ShellNode, shell: Shell): Flow {
  switch (node.type) {
    case "command":
      return redirected(commandFlow(node, shell), node.redirects);
    case "group": {
      const inner = { ...shell };
      const flow = flowOf(node.body, inner);
      shell.pipefail &&= inner.pipefail;
      return redirected(flow, node.redirects);
    }
    case "pipeline":
      return pipelineFlow(node.stages, shell);
    case "list":
      return listFlow(node.items, node.operators, shell);
  }
}

function commandFlow(command: SimpleCommand, shell: Shell): Flow {
  const launch = launchOfCommand(command);
  const { tool, args } = launch.program;
  if (tool === "set" && args.includes("pipefail")) shell.pipefail = !args.includes("+o");
  if (isSetUp(launch)) return { parts: [], exit: "set-up" };
  const isReadable =
    launch.script !== undefined && shell.depth < MAX_SHELL_DEPTH && command.words.every(isKnown);
  const flow: Flow = isReadable
    ? flowOfSyntax(parseShell(launch.script), {
        ...shell,
        depth: shell.depth + 1,
        pipefail: args.includes("pipefail") && !args.includes("+o"),
      })
    : {
        parts: [partOf(command, launch, shell.rules)],
        exit: launch.script === undefined ? "proof" : "hidden",
      };
  if (!shell.excludes(launch) || flow.parts.every(({ kind }) => kind !== "typed")) return flow;
  return { ...flow, parts: [unknown("pruning.exclude names it", hintsOf(flow.parts))] };
}

function listFlow(items: readonly ShellNode[], operators: readonly string[], shell: Shell): Flow {
  const parts: Part[] = [];
  let exit: Flow["exit"] = "set-up";
  for (const [at, item] of items.entries()) {
    const operator = operators[at - 1] ?? ";";
    const { pipefail } = shell;
    const flow = flowOf(item, shell);
    // An option set by a command that may not run cannot be counted on.
    if (operator !== ";") shell.pipefail &&= pipefail;
    // The complaint of an earlier command that failed would come before a file's first line.
    const mayFollowError = at > 0 && operator !== "&&";
    parts.push(
      ...flow.parts.map((part) =>
        part.kind === "view" && mayFollowError ? { ...part, firstLine: undefined } : part,
      ),
    );
    if (exit === "set-up") exit = operator === "||" && flow.exit === "proof" ? "hidden" : flow.exit;
    else if (operator !== "&&" || flow.exit === "hidden") exit = "hidden";
  }
  return { parts, exit };
}

function pipelineFlow([source, ...stages]: readonly ShellNode[], shell: Shell): Flow {
  if (source === undefined) return { parts: [], exit: "set-up" };
  const flow = flowOf(source, { ...shell });
  if (stages.length === 0) return flow;
  const parts = stages.reduce((input, stage) => throughStage(input, stage, { ...shell }), flow.parts);
  const reportsFailure =
    shell.pipefail &&
    flow.exit === "proof" &&
    stages.every((stage) => flowOf(stage, { ...shell }).exit !== "hidden");
  return { parts, exit: reportsFailure ? "proof" : "hidden" };
}

function throughStage(input: readonly Part[], stage: ShellNode, shell: Shell): readonly Part[] {
  if (stage.type !== "command") return [unknown("its output is piped into a group of commands")];
  const launch = launchOfCommand(stage);
  const { name, tool, args } = launch.program;
  const window = lineWindowOf(launch.program);
  const [first, ...others] = input;
  const isPlain = stage.words.every(isKnown) && stage.redirects.every(({ descriptor }) => descriptor === 2);
  if (isPlain && window?.files.length === 0 && first?.kind === "view" && others.length === 0) {
    return [
      { ...first, firstLine: first.firstLine && window.firstLine && first.firstLine + window.firstLine - 1 },
    ];
  }
  if (isPlain && passesLinesOn(launch, shell) && input.every(({ kind }) => kind !== "view")) return input;
  if (tool === "xargs") {
    const words = stage.words.slice(stage.words.length - args.length + firstOperand(args, "-I -n -P -L -d"));
    return [unknown("xargs decides what runs", hintsOf(commandFlow({ ...stage, words }, shell).parts))];
  }
  if (LINE_PICKER.test(tool)) return [unknown(`its output is already filtered by ${name}`, hintsOf(input))];
  return [unknown(`its output is piped into ${name}`)];
}

function passesLinesOn(launch: Launch, { rules, excludes }: Shell): boolean {
  const selection = selectRule(launch.invocations, rules);
  if (!isSelected(selection) || selection.rule.action !== "transform" || excludes(launch)) return false;
  if (selection.origin !== "built-in" || launch.program.tool === "tee") return true;
  // Given a file, these print it in the place of their input. Line numbers are no part of the input either.
  const { tool, args } = launch.program;
  return tool === "cat" ? args.length === 0 : args.every((word) => /^([-+]|\d+$)/.test(word));
}

function redirected(flow: Flow, redirects: readonly Redirect[]): Flow {
  const shown = new Set([1, 2]);
  for (const { descriptor = 1, operator, target } of redirects) {
    if (operator.startsWith("<")) continue;
    if (operator.startsWith("&>")) shown.clear();
    else if (operator === ">&" && shown.has(Number(target.value))) shown.add(descriptor);
    else if (/^\/dev\/(std|tty|fd)/.test(target.value)) shown.add(descriptor);
    else shown.delete(descriptor);
  }
  if (shown.has(1) || flow.parts.length === 0) return flow;
  return { ...flow, parts: shown.has(2) ? [unknown("its output is redirected", hintsOf(flow.parts))] : [] };
}
