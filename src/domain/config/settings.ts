import { YarpError } from "../errors.ts";
import type { Config } from "./config.ts";

export type SettingValue = boolean | number | string | readonly string[];

type Section = Exclude<keyof Config, "version">;
export type SettingKey = "version" | { [S in Section]: `${S}.${keyof Config[S] & string}` }[Section];

interface Setting {
  /** Completes "must be ...". */
  readonly expected: string;
  accepts(value: unknown): boolean;
  /** The value that words on a command line stand for, valid or not. */
  fromWords(words: readonly string[]): unknown;
}

const isText = (value: unknown): boolean =>
  typeof value === "string" && /\S/.test(value) && !value.includes("\0");

function single(
  expected: string,
  accepts: Setting["accepts"],
  parse = (word: string): unknown => word,
): Setting {
  return { expected, accepts, fromWords: (words) => (words.length === 1 ? parse(words[0] ?? "") : words) };
}

function wholeNumber(least: number, most: number, zero = false): Setting {
  const range = least === most ? `${least}` : `a whole number from ${least} to ${most}`;
  return single(
    zero ? `0 or ${range}` : range,
    (value) =>
      Number.isInteger(value) && ((zero && value === 0) || (Number(value) >= least && Number(value) <= most)),
    (word) => (/^-?\d+(_\d+)*$/.test(word) ? Number(word.replaceAll("_", "")) : word),
  );
}

function oneOf(...choices: readonly (string | boolean)[]): Setting {
  return single(
    choices.map((choice) => JSON.stringify(choice)).join(" or "),
    (value) => choices.some((choice) => choice === value),
    (word) => choices.find((choice) => String(choice) === word) ?? word,
  );
}

// What `config get` prints must be fit to set again, and must not become one pattern that matches nothing.
function jsonList(word: string): unknown {
  try {
    return word.startsWith("[") ? JSON.parse(word) : undefined;
  } catch {
    return undefined;
  }
}

function listOf(items: string): Setting {
  return {
    expected: `a list of ${items}, none of them blank`,
    accepts: (value) => Array.isArray(value) && value.every(isText),
    fromWords: (words) => (words.length === 1 ? (jsonList(words[0] ?? "") ?? words) : words),
  };
}

/** Every key of `config.toml`, and the values that it takes. */
export function settings(): ReadonlyMap<string, Setting> {
  const toggle = oneOf(true, false);
  const cap = wholeNumber(1024, 16 * 1024 ** 2, true);
  const table: Record<SettingKey, Setting> = {
    version: wholeNumber(1, 1),
    "pruning.enabled": toggle,
    "pruning.wrap": oneOf("auto", "always", "never"),
    "pruning.exclude": listOf("patterns"),
    "output.cap_bytes": cap,
    "output.file_view_cap_bytes": cap,
    "output.recovery_cap_bytes": wholeNumber(1024, 49_152),
    "output.recovery_cap_lines": wholeNumber(1, 1900),
    "archive.enabled": toggle,
    "archive.path": single("the path of a file", isText),
    "archive.on_failure": oneOf("continue", "block"),
    "archive.exclude": listOf("patterns"),
    "archive.keep_days": wholeNumber(0, 36_500),
    "rules.packs": listOf("paths"),
  };
  return new Map(Object.entries(table));
}

/** Names a key that does not exist, and those that may have been meant. */
export function unknownKey(key: string): string {
  const keys = [...settings().keys()];
  const sameName = keys.filter((known) => known.split(".").at(-1) === key.split(".").at(-1));
  const sameSection = keys.filter((known) => known.split(".")[0] === key.split(".")[0]);
  const meant = [sameName, sameSection].find((found) => found.length > 0) ?? keys;
  return `unknown key ${key}; try ${meant.join(", ")}`;
}

/** Why a key cannot have a value, if it cannot. */
export function faultOf(key: string, value: unknown): string | undefined {
  const setting = settings().get(key);
  if (setting === undefined) return unknownKey(key);
  return setting.accepts(value)
    ? undefined
    : `${key} must be ${setting.expected}, not ${typeof value === "number" ? value : JSON.stringify(value)}`;
}

export function valueFromWords(key: string, words: readonly string[]): SettingValue {
  const value = settings().get(key)?.fromWords(words);
  const fault = faultOf(key, value);
  if (fault !== undefined) throw new YarpError("config", fault);
  return value as SettingValue;
}
