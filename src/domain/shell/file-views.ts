// Programs that print consecutive lines of their input.
import { fromSubcommand } from "../rules/options.ts";
import type { Invocation } from "../rules/select.ts";

export interface LineWindow {
  /** None when it reads its standard input. */
  readonly files: readonly string[];
  /** The input line that it prints first, where that is known. */
  readonly firstLine: number | undefined;
}

const SED_RANGE = /^(\d+)(?:,(?:\+?\d+|\$))?p(?:;\s*\d+q)?;?$/;
const AWK_RANGE = /^NR ?(>=|==|>) ?(\d+)(?: ?(?:&& ?NR ?<=?|, ?NR ?==) ?\d+)?(?: ?\{ ?print(?: \$0)? ?\})?$/;

export function lineWindowOf({ tool, args }: Invocation): LineWindow | undefined {
  switch (tool) {
    case "cat":
      return whole(args, /^(-[nbvetETAu]+|--number)$/);
    case "nl":
      return whole(
        args.join("\0").replace("-b\0a", "-ba").split("\0").filter(Boolean),
        /^-(ba|w\d+|n[lr][nz])$/,
      );
    case "bat":
    case "batcat":
    case "less":
    case "more":
      return whole(args, /^(-p+|-n|-P|--plain|--(style|paging|color)=\w+)$/);
    case "head":
    case "tail":
      return headOrTail(tool, args);
    case "sed":
      return sed(args);
    case "awk":
      return awk(args);
    case "git":
      return gitBlob(fromSubcommand(tool, args));
    default:
      return undefined;
  }
}

function windowOver(operands: readonly string[], firstLine: number | undefined): LineWindow | undefined {
  const files = operands[0] === "--" ? operands.slice(1) : operands;
  if (files.some((file) => file.startsWith("-"))) return undefined;
  return { files, firstLine: Number.isSafeInteger(firstLine) ? firstLine : undefined };
}

function whole(args: readonly string[], harmless: RegExp): LineWindow | undefined {
  return windowOver(
    args.filter((word) => !harmless.test(word)),
    1,
  );
}

function headOrTail(tool: string, args: readonly string[]): LineWindow | undefined {
  let count = "10";
  const operands: string[] = [];
  for (let at = 0; at < args.length; at += 1) {
    const word = args[at] ?? "";
    const attached = /^(?:-n|--lines=|-(?=\d))([+-]?\d+)$/.exec(word)?.[1];
    if (word === "-n" || word === "--lines") count = args[(at += 1)] ?? "";
    else if (attached === undefined) operands.push(word);
    else count = attached;
  }
  if (!/^[+-]?\d+$/.test(count)) return undefined;
  const tailStart = count.startsWith("+") ? Math.max(1, Number(count)) : undefined;
  return windowOver(operands, tool === "head" ? 1 : tailStart);
}

function sed(args: readonly string[]): LineWindow | undefined {
  if (!args.includes("-n") && !args.includes("-ne")) return undefined;
  const [script = "", ...files] = args.filter((word) => !["-n", "-e", "-ne"].includes(word));
  const first = Number(SED_RANGE.exec(script)?.[1] ?? 0);
  return first > 0 ? windowOver(files, first) : undefined;
}

function awk([script = "", ...files]: readonly string[]): LineWindow | undefined {
  const [, comparison, line] = AWK_RANGE.exec(script) ?? [];
  if (line === undefined || files.some((file) => file.includes("="))) return undefined;
  return windowOver(files, Math.max(1, Number(line) + (comparison === ">" ? 1 : 0)));
}

function gitBlob(words: readonly string[]): LineWindow | undefined {
  const command = words.slice(0, -1).join(" ");
  // `:/text` names a commit by its message, and a trailing slash names a tree.
  const path = /^(?::\d:|[^:-][^:]*:|:(?!\/))(.*[^/])$/.exec(
    words.at(-1)?.replace(/\{[^}]*\}/, "") ?? "",
  )?.[1];
  const showsBlob = ["show", "cat-file -p", "cat-file blob"].includes(command);
  return showsBlob && path !== undefined ? { files: [path], firstLine: 1 } : undefined;
}
