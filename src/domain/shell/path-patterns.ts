// Whether a path that a call names may lie at or below a pattern's. In doubt, it may.
import { matchesGlob } from "./patterns.ts";

export interface PathPattern {
  /** A pattern that is not anchored begins with `**`. */
  readonly segments: readonly string[];
  /** A bare word may be meant as a command, so a lone `*` is not taken for it. */
  readonly isBareWord: boolean;
}

export interface NamedPath {
  readonly segments: readonly string[];
  /** False when the folder that it starts from is not known. */
  readonly isRooted: boolean;
  /** Its wildcards are expanded by the shell. */
  readonly isGlob: boolean;
}

const WILDCARD = /[*?]/;

export function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}

/** The paths that `pattern` stands for. A set such as `[0-9]` is taken both as any character and as typed. */
export function pathPatterns(pattern: string): PathPattern[] {
  const [braces, choices] = /\{([^{}]*,[^{}]*)\}/.exec(pattern) ?? [];
  if (braces !== undefined && choices !== undefined) {
    return choices.split(",").flatMap((choice) => pathPatterns(pattern.replace(braces, () => choice)));
  }
  return [...new Set([pattern, setsAsWildcards(pattern)])].map((path) => {
    const segments = segmentsOf(path.replace(/^~/, "").replace(/(?<=[^/])(\/\*+)+\/?$/, ""));
    return {
      segments: path.startsWith("/") ? segments : ["**", ...segments],
      isBareWord: /^[\w -]+$/.test(path),
    };
  });
}

export function setsAsWildcards(glob: string): string {
  return glob.replace(/\[[^[\]/]+\]/g, "?");
}

export function covers({ segments, isBareWord }: PathPattern, path: NamedPath): boolean {
  // Where in the pattern the path's next segment may stand. A path with no root may begin anywhere in it.
  let places = path.isRooted ? [0] : segments.map((_, at) => at);
  for (const name of path.segments) {
    const next = new Set<number>();
    const isGlob = path.isGlob && WILDCARD.test(name) && !(isBareWord && /^\*+$/.test(name));
    for (let at of places) {
      while (segments[at] === "**") next.add(at++);
      const wanted = segments[at];
      if (wanted === undefined) return true;
      if (matchesGlob(wanted, name) || (isGlob && mayExpandTo(name, wanted))) next.add(at + 1);
    }
    if (next.has(segments.length)) return true;
    if (next.size === 0) return false;
    places = [...next];
  }
  return false;
}

function mayExpandTo(glob: string, wanted: string): boolean {
  if (wanted.startsWith(".") && !glob.startsWith(".")) return false;
  if (!WILDCARD.test(wanted)) return matchesGlob(glob, wanted);
  const [one, other] = [glob.split(WILDCARD), wanted.split(WILDCARD)];
  const [head = "", otherHead = "", tail = "", otherTail = ""] = [one[0], other[0], one.at(-1), other.at(-1)];
  return (
    (head.startsWith(otherHead) || otherHead.startsWith(head)) &&
    (tail.endsWith(otherTail) || otherTail.endsWith(tail))
  );
}
