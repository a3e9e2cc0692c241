// jsonc-parser's own edits reformat the lines around them and drop comments, so these only splice.
import { createScanner, type Node } from "jsonc-parser";

const endOf = (node: Node): number => node.offset + node.length;
const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1))?.[0] ?? "";
const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const without = (text: string, from: number, to: number): string => text.slice(0, from) + text.slice(to);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds a last item to an array, or with a key a last member to an object, laid out like its neighbours. */
export function withMember(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const newline = newlineOf(text);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const isOneLine = !text.slice(container.offset, close).includes("\n");
  const outer = indentAt(text, container.offset);
  const lineStart = newline + outer + step;
  const member =
    isOneLine && last
      ? ` ${name}${JSON.stringify(value)}`
      : lineStart + name + JSON.stringify(value, null, step).replaceAll("\n", lineStart);
  if (last === undefined)
    return text.slice(0, at) + member + (isOneLine ? newline + outer : "") + text.slice(at);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${member},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${member}${text.slice(at)}`;
}

/** Adds a first item to an array, ahead of any comment on the lines above the present one. */
export function withFirstItem(text: string, list: Node, value: unknown): string {
  const [first] = list.children ?? [];
  if (first === undefined) return withMember(text, list, value);
  const item = `${JSON.stringify(value)},`;
  const lineBreak = /^[ \t]*(?:\/\/.*)?(?=\r?\n)/.exec(text.slice(list.offset + 1));
  if (!lineBreak) return `${text.slice(0, first.offset)}${item} ${text.slice(first.offset)}`;
  const at = list.offset + 1 + lineBreak[0].length;
  return text.slice(0, at) + newlineOf(text) + indentAt(text, first.offset) + item + text.slice(at);
}

/** Takes an item or a member out, with one comma. Every comment outside it stays. */
export function withoutMember(text: string, container: Node, member: Node): string {
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const own = commaAfter(text, member);
  const rest = own === undefined ? text : without(text, own, own + 1);
  const spaceAt = text.slice(0, member.offset).trimEnd().length;
  const after = rest.slice(endOf(member));
  if (spaceAt === container.offset + 1 && /^\s*[\]}]/.test(after))
    return text.slice(0, spaceAt) + after.trimStart();
  if (!previous && /^ [^\s/]/.test(after)) return text.slice(0, member.offset) + after.slice(1);
  // The line break before it may be the end of a comment.
  const keepsBreak = text.slice(spaceAt, member.offset).includes("\n") && !/^[ \t]*\r?\n/.test(after);
  const spliced = text.slice(0, keepsBreak ? member.offset : spaceAt) + after;
  const earlier = own === undefined && previous ? commaAfter(text, previous) : undefined;
  return earlier === undefined ? spliced : without(spliced, earlier, earlier + 1);
}
