/** Hashes under which lines that were printed by the same statement are equal. */

const [OTHER, SPACE, LOWER, UPPER, JOINER, QUOTE] = [0, 1, 2, 3, 4, 5];
const MASK = 1;

function classOf(code: number): number {
  if (code >= 97) return code <= 122 ? LOWER : code < 128 ? OTHER : wideClassOf(code);
  if (code >= 65 && code <= 90) return UPPER;
  if (code <= 32) return SPACE;
  // Digits and `-./_\` make a word a number, a name or a path.
  if ((code >= 45 && code <= 57) || code === 95 || code === 92) return JOINER;
  return code === 34 || code === 39 || code === 96 ? QUOTE : OTHER;
}

function wideClassOf(code: number): number {
  if (code === 0xab || code === 0xbb || (code >= 0x2018 && code <= 0x201e)) return QUOTE;
  return code >= 0x2100 && code < 0x3000 ? OTHER : LOWER;
}

const isWordClass = (kind: number): boolean => kind >= LOWER && kind <= JOINER;

export function mix(hash: number, value: number): number {
  return (Math.imul(hash ^ value, 0x01000193) >> 1) ^ hash;
}

export interface Shapes {
  /** The words and punctuation, without numbers, names, paths and quotations. */
  readonly shape: number;
  /** The punctuation and the first plain word. */
  readonly skeleton: number;
}

export function shapesOf(text: string): Shapes {
  let [shape, skeleton] = [17, 17];
  let [hasPlainWord, afterWord] = [false, false];
  for (let at = 0; at < text.length;) {
    const kind = classOf(text.charCodeAt(at));
    if (kind === SPACE) {
      at++;
    } else if (kind === OTHER) {
      const code = text.charCodeAt(at++);
      if (code === text.charCodeAt(at)) continue;
      shape = mix(shape, code);
      skeleton = mix(skeleton, code);
      afterWord = false;
    } else {
      let word = 7;
      if (kind === QUOTE) {
        word = MASK;
        at = quotationEnd(text, at);
      }
      for (let last = SPACE; at < text.length; at++) {
        const code = text.charCodeAt(at);
        const next = classOf(code);
        if (!isWordClass(next)) break;
        const isName = next === JOINER || (next === UPPER && last === LOWER);
        word = isName || word === MASK ? MASK : mix(word, code);
        last = next;
      }
      shape = mix(shape, word);
      if (!afterWord) skeleton = mix(skeleton, MASK);
      if (!hasPlainWord && word !== MASK) skeleton = mix(skeleton, word);
      hasPlainWord ||= word !== MASK;
      afterWord = true;
    }
  }
  return { shape, skeleton };
}

const QUOTATION_CHARS = 80;

function quotationEnd(text: string, start: number): number {
  const isApostrophe = isWordClass(classOf(text.charCodeAt(start - 1) || 32));
  const limit = isApostrophe ? 0 : Math.min(text.length, start + QUOTATION_CHARS);
  for (let at = start + 1; at < limit; at++) if (classOf(text.charCodeAt(at)) === QUOTE) return at + 1;
  return start + 1;
}

/** Counts how often each key comes up. */
export class Tally<Key> {
  readonly #counts = new Map<Key, number>();

  /** Returns how many came before. */
  add(key: Key): number {
    const count = this.of(key);
    this.#counts.set(key, count + 1);
    return count;
  }

  of(key: Key): number {
    return this.#counts.get(key) ?? 0;
  }
}
