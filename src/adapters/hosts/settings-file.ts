import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { YarpError } from "../../domain/errors.ts";
import type { FileChange } from "../../ports/host-setup.ts";
import { attempt } from "../fs/attempt.ts";
import { withFirstItem, withMember, withoutMember } from "./json-splice.ts";
import { readText } from "./text-files.ts";

type Place = readonly (string | number)[];

const BOM = /^\uFEFF/;
const MAX_CHARS = 4 * 1024 * 1024;

/** A host's settings, edited in memory. All that is not edited stays byte for byte. */
export class SettingsFile {
  readonly path: string;
  readonly #before: string | undefined;
  readonly #edits: string[] = [];
  #text: string;
  #root: Node;

  constructor(path: string, before = readText(path)) {
    this.path = path;
    this.#before = before;
    this.#text = before?.trim() ? before : "{}\n";
    this.#root = this.#parse();
  }

  get exists(): boolean {
    return this.#before !== undefined;
  }

  /** For a host that takes plain JSON only: why it ignores the whole of this file, if it does. */
  notPlainJson(): string | undefined {
    const errors: ParseError[] = [];
    parseTree(this.#text.replace(BOM, " "), errors, { disallowComments: true });
    const [first] = errors;
    if (first === undefined) return undefined;
    const isComment = printParseErrorCode(first.error) === "InvalidCommentToken";
    const cause = isComment ? "comment on" : "trailing comma before the bracket on";
    return `the ${cause} line ${this.#lineOf(first)} makes the host ignore all of ${this.path}`;
  }

  value(place: Place): unknown {
    const node = this.#find(place);
    // The parser's objects have no prototype, and so equal no others.
    return node && structuredClone(getNodeValue(node));
  }

  list(place: Place): unknown[] {
    const value = this.value(place) ?? [];
    if (Array.isArray(value)) return value;
    throw this.#unfit(`${place.join(".")} is not a list`);
  }

  /** Makes `wanted` the only entries of a list that are ours. */
  setEntries(
    place: readonly string[],
    isOurs: (entry: unknown) => boolean,
    wanted: readonly unknown[],
    position: "first" | "last" = "last",
  ): void {
    if (isDeepStrictEqual(this.list(place).filter(isOurs), wanted)) return;
    this.removeEntries(place, isOurs);
    for (const entry of wanted) {
      const list = this.#find(place);
      if (position === "first" && list?.type === "array")
        this.#update(withFirstItem(this.#text, list, entry));
      else this.#add(place, entry);
      this.#edits.push(`+ ${place.join(".")}: ${JSON.stringify(entry)}`);
    }
  }

  removeEntries(place: Place, isOurs: (entry: unknown) => boolean): void {
    for (const [at, entry] of [...this.list(place).entries()].toReversed()) {
      if (!isOurs(entry)) continue;
      this.#remove([...place, at]);
      this.#edits.push(`- ${place.join(".")}: ${JSON.stringify(entry)}`);
    }
  }

  change(): FileChange {
    const after = this.#edits.length > 0 ? this.#text : this.#before;
    return { path: this.path, before: this.#before, after, edits: this.#edits };
  }

  #add(place: readonly string[], value: unknown, key?: string): void {
    const container = this.#find(place);
    if (container === undefined) {
      return this.#add(place.slice(0, -1), key === undefined ? [value] : { [key]: value }, place.at(-1));
    }
    if (container.type !== (key === undefined ? "array" : "object")) {
      throw this.#unfit(`${place.join(".")} is not ${key === undefined ? "a list" : "an object"}`);
    }
    this.#update(withMember(this.#text, container, value, key));
  }

  /** A list or object that this leaves with nothing in it, not even a comment, goes too. */
  #remove(place: Place): void {
    const node = this.#find(place);
    const member = node?.parent?.type === "property" ? node.parent : node;
    if (!member?.parent) return;
    this.#update(withoutMember(this.#text, member.parent, member));
    if (this.#find(place.slice(0, -1))?.length === "[]".length) this.#remove(place.slice(0, -1));
  }

  #update(text: string): void {
    this.#text = text;
    this.#root = this.#parse();
  }

  /** Of two members with one name the last counts, as it does for the host. */
  #find(place: Place): Node | undefined {
    let node: Node | undefined = this.#root;
    for (const step of place) {
      if (typeof step === "number") node = node?.children?.[step];
      else if (node?.type !== "object") return undefined;
      else node = node.children?.findLast((member) => member.children?.[0]?.value === step)?.children?.[1];
    }
    return node;
  }

  #parse(): Node {
    if (this.#text.length > MAX_CHARS) throw this.#unfit("it is larger than 4 MiB");
    const errors: ParseError[] = [];
    const root = attempt(
      () => parseTree(this.#text.replace(BOM, " "), errors, { allowTrailingComma: true }) ?? null,
    );
    if (root === undefined) throw this.#unfit("it is nested too deeply");
    const [first] = errors;
    if (first) {
      const cause = printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      throw this.#unfit(`line ${this.#lineOf(first)}: ${cause}`);
    }
    if (root?.type !== "object") throw this.#unfit("it does not hold a JSON object");
    return root;
  }

  #lineOf({ offset }: ParseError): number {
    return this.#text.slice(0, offset).split("\n").length;
  }

  #unfit(cause: string): YarpError {
    return new YarpError("data", `${this.path} is left alone until you mend it: ${cause}`);
  }
}
