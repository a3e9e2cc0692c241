import { mix, shapesOf, Tally } from "./shape.ts";

/** Blocks are searched as Latin-1, which is much cheaper than decoding them. */
const ALARM =
  /FAIL|ERROR|FATAL|Fail|Error|Exception|error[:[ )][^=]|fatal|panic|not ok|Traceback|" 5\d\d |diff --git|\xe2\x9c[\x95-\x98]|\xe2\x97\x8f|\xc3\x97/g;
const PROBED_BYTES = 72;
const ALARM_CHARS = 200;
const ALARMS_PER_SHAPE = 12;
const TABLE_SIZE = 1 << 18;
/** About what a kept line costs beyond its text. */
const LINE_COST = 60;
const [ALARM_BUDGET, NOVELTY_BUDGET] = [320_000, 100_000];

/** Lines to keep around one that stands out. */
export interface Window {
  readonly before: number;
  readonly after: number;
}

const AROUND_ALARM: Window = { before: 8, after: 30 };
const AROUND_LATE_ALARM: Window = { before: 2, after: 4 };
const FILE_HEADER: Window = { before: 0, after: 6 };
const AROUND_NOVELTY: Window = { before: 3, after: 3 };
const ALONE: Window = { before: 0, after: 0 };

/**
 * Finds, at a glance, the lines worth keeping from the middle of a long source: those that sound an alarm in
 * new words, and those of a new form. Each sort has its own budget, so that neither starves the other.
 */
export class Sifter {
  readonly #forms = new Uint8Array(TABLE_SIZE);
  readonly #alarms = new Tally<number>();
  #alarmCost = 0;
  #noveltyCost = 0;
  #bytes: Buffer = Buffer.alloc(0);
  #text = "";
  #nextAlarm = 0;

  /** Lines of this block are then asked about in order. */
  enter(bytes: Buffer, latin1: string): void {
    this.#bytes = bytes;
    this.#text = latin1;
    this.#nextAlarm = -1;
  }

  windowFor(start: number, end: number): Window | undefined {
    const window = this.#alarmWindow(start, end);
    if (window || this.#noveltyCost > NOVELTY_BUDGET) return window;
    const slot = formOf(this.#bytes, start, Math.min(end, start + PROBED_BYTES)) & (TABLE_SIZE - 1);
    const seen = this.#forms[slot] ?? 0;
    if (seen >= (this.#noveltyCost < NOVELTY_BUDGET / 2 ? 3 : 1)) return undefined;
    this.#forms[slot] = seen + 1;
    this.#noveltyCost += end - start + LINE_COST;
    return seen === 0 && this.#noveltyCost < NOVELTY_BUDGET / 4 ? AROUND_NOVELTY : ALONE;
  }

  /** Counts a line that was kept for being in a window. */
  charge(bytes: number): void {
    this.#alarmCost += bytes + LINE_COST;
  }

  /** Whether any line may still be kept for an alarm. */
  get hasRoom(): boolean {
    return this.#alarmCost < ALARM_BUDGET;
  }

  #alarmWindow(start: number, end: number): Window | undefined {
    if (this.#nextAlarm >= end || !this.hasRoom) return undefined;
    if (this.#nextAlarm < start) {
      ALARM.lastIndex = start;
      this.#nextAlarm = ALARM.test(this.#text) ? ALARM.lastIndex - 1 : this.#text.length;
      if (this.#nextAlarm >= end) return undefined;
    }
    const line = this.#text.slice(start, Math.min(end, start + ALARM_CHARS));
    if (line.includes("diff --git")) return FILE_HEADER;
    const seen = this.#alarms.add(shapesOf(line).shape & (TABLE_SIZE - 1));
    if (this.#alarmCost < ALARM_BUDGET / 2) return seen < ALARMS_PER_SHAPE ? AROUND_ALARM : undefined;
    return seen === 0 ? AROUND_LATE_ALARM : undefined;
  }
}

/** The letters of a line's first real word, which in a search is the file, and then only its punctuation. */
function formOf(bytes: Buffer, start: number, end: number): number {
  let hash = 17;
  let [inFirstWord, letters] = [true, 0];
  for (let at = start; at < end; at++) {
    const code = bytes[at] ?? 0;
    const isLetter = (code | 32) >= 97 && (code | 32) <= 122;
    if (code === 58 || code === 32) inFirstWord &&= letters < 4;
    if (isLetter) letters++;
    if (isLetter ? inFirstWord : code > 32 && code < 128 && (code < 45 || code > 57) && code !== 95) {
      hash = mix(hash, code);
    }
  }
  return hash;
}
