import { type Line, opening } from "../line.ts";

/** Names of several parts, such as `parseHeader`, `MAX_SIZE` and `setup.py`: what an agent goes on to look up. */
const WORD = /[A-Za-z_]\w{4,}(?:\.[a-z]{1,4}\b(?!\())?/g;
const COMPOUND = /[a-z\d][A-Z]|[A-Za-z\d][_.][A-Za-z]/;

/** Rates lines by the names that they bring up first, a name counting for more the more the text uses it. */
export class Names {
  readonly #weights = new Map<string, number>();
  readonly #byLine = new Map<Line, string[]>();

  constructor(lines: readonly Line[], textOf: (line: Line) => string = opening) {
    for (const line of lines) {
      const names = textOf(line)
        .match(WORD)
        ?.filter((word) => COMPOUND.test(word));
      if (!names?.length) continue;
      this.#byLine.set(line, names);
      for (const name of names) this.#weights.set(name, (this.#weights.get(name) ?? 0) + 1);
    }
  }

  /** What the line adds to those claimed before it, within its first `width` characters. */
  claim(line: Line, shownText?: string): number {
    let gain = 0;
    for (const name of this.#byLine.get(line) ?? []) {
      if (shownText?.includes(name) === false) continue;
      gain += Math.sqrt(this.#weights.get(name) ?? 0);
      this.#weights.delete(name);
    }
    return gain;
  }
}

/** Maps a gain per byte to a small bonus of worth, below 0.1, that keeps the order of gains. */
export function bonusFor(gain: number, bytes: number): number {
  const density = (40 * gain) / (bytes + 8);
  return (0.1 * density) / (density + 1);
}
