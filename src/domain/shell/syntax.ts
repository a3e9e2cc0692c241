// The one place that reads shell text. unbash is tolerant, so only an allowlist of its nodes counts as understood.
import { forEachChild, parse } from "unbash";
import type * as Bash from "unbash";

export const MAX_COMMAND_CHARS = 65_536;
const MAX_NESTING = 32;
const MAX_TREE_DEPTH = 64;

export interface Word {
  /** Without its quotes. Variables, substitutions and wildcards stand as typed. */
  readonly value: string;
  /** A `variable` is known only when the command runs; `quoted-variable` stays one word. */
  readonly form: "literal" | "glob" | "quoted-variable" | "variable";
}

export interface Redirect {
  readonly descriptor: number | undefined;
  readonly operator: string;
  readonly target: Word;
}

export interface SimpleCommand {
  readonly type: "command";
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
  readonly redirects: readonly Redirect[];
  /** As typed. */
  readonly text: string;
}

export type ShellNode =
  | SimpleCommand
  | { readonly type: "pipeline"; readonly stages: readonly ShellNode[] }
  | { readonly type: "group"; readonly body: ShellNode; readonly redirects: readonly Redirect[] }
  | { readonly type: "list"; readonly items: readonly ShellNode[]; readonly operators: readonly string[] };

export interface Syntax {
  /** Absent unless all of the text is valid and on the allowlist. */
  readonly tree?: ShellNode;
  /** Every simple command that the parser saw, in loops, substitutions and broken text too. */
  readonly commands: readonly SimpleCommand[];
}

const ALLOWED = new Set<Bash.SyntaxNode["type"]>([
  "Script",
  "Statement",
  "CompoundList",
  "AndOr",

  "Time",
  "Subshell",
  "BraceGroup",
  "Redirected",
  "Command",
  "Assignment",
  "Redirect",
  "FileDescriptor",
  "Literal",
  "Glob",
  "SingleQuoted",
  "AnsiCQuoted",
  "SimpleExpansion",
  "ParameterExpansion",
]);
const NAMED_PARAMETER = /^\$\{\w+\}$/;

export function literal(value: string): Word {
  return { value, form: "literal" };
}

export function isKnown({ form }: Word): boolean {
  return form === "literal" || form === "glob";
}

export function parseShell(text: string): Syntax {
  if (text.length > MAX_COMMAND_CHARS || nestsTooDeep(text)) return { commands: [] };
  try {
    return syntaxOf(parse(text), text);
  } catch (error) {
    // Keywords nest too, and thousands of them overflow the parser's stack.
    if (error instanceof RangeError) return { commands: [] };
    throw error;
  }
}

function syntaxOf(script: Bash.ParsedScript, text: string): Syntax {
  const commands = new Map<Bash.Command, SimpleCommand>();
  // Bash joins a continued line before it reads what follows a `$`, and the parser does not.
  let allowed = !/\0|\$\\\n/.test(text);
  let betweenWords = "";
  let position = 0;
  const claim = (start: number, end: number, standIn: string): void => {
    if (start < position) return;
    betweenWords += text.slice(position, start) + standIn;
    position = end;
  };
  const visit = (node: Bash.SyntaxNode, depth: number): void => {
    allowed &&= depth <= MAX_TREE_DEPTH && isAllowed(node, text);
    if (depth > MAX_TREE_DEPTH) return;
    if (node.type === "Command") commands.set(node, simpleCommand(node, text));
    if (node.type === "Word" || node.type === "Assignment") claim(node.pos, node.end, "w");
    if (node.type === "Subshell") claim(node.pos, node.pos + 1, " ");
    forEachChild(node, (child) => visit(child, depth + 1));
    if (node.type === "Subshell") claim(node.end - 1, node.end, " ");
  };
  visit(script, 0);
  // The parser skips a stray parenthesis in silence.
  const stray = /[()]/.test((betweenWords + text.slice(position)).replace(/#.*/g, ""));
  return { commands: [...commands.values()], ...(allowed && !stray && { tree: treeOf(script, commands) }) };
}

/** The parser takes seconds over thousands of open brackets. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[(){}]/g)) {
    depth = bracket === "(" || bracket === "{" ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MAX_NESTING) return true;
  }
  return false;
}

function isAllowed(node: Bash.SyntaxNode, text: string): boolean {
  switch (node.type) {
    case "Script":
      return !node.errors?.length;
    case "Statement":
      return !node.background;
    case "Pipeline":
      return node.commands.length > 0;
    case "Word":
      return !hidesSyntax(node.parts ?? [{ type: "Literal", text: node.text }]);
    case "DoubleQuoted":
      return !node.parts.some((part) => withoutEscapes(part.text).includes("$["));
    case "ParameterExpansion":
      return NAMED_PARAMETER.test(node.text);
    case "Redirect":
      return node.target !== undefined && !/[<>]/.test(text.charAt(node.end));
    default:
      return ALLOWED.has(node.type);
  }
}

/** The parser takes these for plain text. A last backslash is text to bash only at times. */
function hidesSyntax(parts: readonly Pick<Bash.WordPart, "type" | "text">[]): boolean {
  const unquoted = parts.map(({ type, text }) =>
    type === "Literal" || type === "Glob" ? withoutEscapes(text) : "q",
  );
  return /[()\\]|\$\[/.test(unquoted.join(""));
}

function withoutEscapes(text: string): string {
  return text.replaceAll(/\\./gs, (escape) => (escape === "\\\n" ? "" : "e"));
}

function treeOf(node: Bash.SyntaxNode, commands: ReadonlyMap<Bash.Command, SimpleCommand>): ShellNode {
  const convert = (child: Bash.SyntaxNode): ShellNode => treeOf(child, commands);
  switch (node.type) {
    case "Command":
      return commands.get(node) as SimpleCommand;
    case "Statement":
      return convert(node.command);
    case "Pipeline":
      return { type: "pipeline", stages: node.commands.map(convert) };
    case "Subshell":
    case "BraceGroup":
      return { type: "group", body: convert(node.body), redirects: [] };
    case "Redirected":
      return { type: "group", body: convert(node.command), redirects: node.redirects.map(redirectOf) };
    case "AndOr":
      return { type: "list", items: node.commands.map(convert), operators: node.operators };
    default: {
      const items = (node as Bash.Script | Bash.CompoundList).commands.map(convert);
      const [only, ...rest] = items;
      return only && rest.length === 0 ? only : { type: "list", items, operators: rest.map(() => ";") };
    }
  }
}

function simpleCommand(node: Bash.Command, text: string): SimpleCommand {
  return {
    type: "command",
    assignments: node.prefix.filter((part) => part.type === "Assignment").map(wordOf),
    words: node.name ? [node.name, ...node.args].map(wordOf) : [],
    redirects: node.redirects.map(redirectOf),
    text: text.slice(node.pos, node.end),
  };
}

function redirectOf(node: Bash.Redirection): Redirect {
  return {
    descriptor: node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined,
    operator: node.operator,
    target: node.type === "HereDoc" || node.target === undefined ? literal("") : wordOf(node.target),
  };
}

function wordOf(node: Bash.Word | Bash.Assignment): Word {
  if (node.type === "Word") return { value: node.value, form: formOf(node.parts ?? []) };
  const { value, form }: Word =
    node.value.type === "Word" ? wordOf(node.value) : { value: "", form: "variable" };
  return { value: `${node.name}=${value}`, form };
}

function formOf(parts: readonly Bash.WordPart[]): Word["form"] {
  let form: Word["form"] = "literal";
  for (const part of parts) {
    if (part.type === "DoubleQuoted") {
      if (part.parts.some((inner) => inner.type !== "Literal"))
        form = form === "glob" ? "variable" : "quoted-variable";
    } else if (part.type === "Glob") form = form === "quoted-variable" ? "variable" : "glob";
    else if (!["Literal", "SingleQuoted", "AnsiCQuoted"].includes(part.type)) return "variable";
    if (form === "variable") return form;
  }
  return form;
}
