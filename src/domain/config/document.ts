import { type Config, DEFAULT_OUTPUT_LIMITS } from "./config.ts";
import { faultOf, type SettingValue } from "./settings.ts";

/** A parsed `config.toml`, valid or not. */
export type ConfigDocument = Readonly<Record<string, unknown>>;

export interface Problem {
  /** The key's parts, such as `["output", "cap_bytes"]`. */
  readonly key: readonly string[];
  readonly message: string;
}

/** Where paths lead on this machine. */
export interface Places {
  defaultArchive(): string;
  absolute(path: string): string;
}

const SECTIONS: readonly string[] = ["pruning", "output", "archive", "rules"];

function isTable(value: unknown): value is ConfigDocument {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(document: unknown, [first, ...rest]: readonly string[]): unknown {
  if (first === undefined) return document;
  return isTable(document) && Object.hasOwn(document, first) ? valueAt(document[first], rest) : undefined;
}

/** A copy with a key set, or without it when the value is undefined. */
export function withValue(
  document: unknown,
  [first = "", ...rest]: readonly string[],
  value?: SettingValue,
): ConfigDocument {
  const table = isTable(document) ? document : {};
  const replacement = rest.length === 0 ? value : withValue(table[first], rest, value);
  return Object.fromEntries(
    Object.entries({ ...table, [first]: replacement }).filter(([, kept]) => kept !== undefined),
  );
}

export function problemsIn(document: ConfigDocument): Problem[] {
  const problems = Object.entries(document).flatMap(([name, value]) => {
    if (!SECTIONS.includes(name)) return problemWith([name], value);
    if (!isTable(value)) return [{ key: [name], message: `${name} must be a table, as in [${name}]` }];
    return Object.entries(value).flatMap(([inner, innerValue]) => problemWith([name, inner], innerValue));
  });
  if (document.version !== undefined) return problems;
  return [
    ...problems,
    { key: ["version"], message: "version is missing; begin the file with `version = 1`" },
  ];
}

function problemWith(key: readonly string[], value: unknown): Problem[] {
  // A quoted "a.b" is one name, not the key b of the table a.
  const name = key.map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".");
  const message = faultOf(name, value);
  return message === undefined ? [] : [{ key, message }];
}

/** Fills in the defaults of a document that has no problems. */
export function resolveConfig(document: ConfigDocument, places: Places): Config {
  const { pruning, output, archive, rules } = document as { [S in keyof Config]?: Partial<Config[S]> };
  const cap = output?.cap_bytes ?? DEFAULT_OUTPUT_LIMITS.cap_bytes;
  const path = archive?.path === undefined ? places.defaultArchive() : places.absolute(archive.path);
  return {
    version: 1,
    pruning: { enabled: true, wrap: "auto", exclude: [], ...pruning },
    output: { ...DEFAULT_OUTPUT_LIMITS, file_view_cap_bytes: cap, ...output },
    archive: {
      enabled: archive?.enabled ?? true,
      path,
      on_failure: archive?.on_failure ?? "continue",
      exclude: archive?.exclude ?? [],
      keep_days: archive?.keep_days ?? 0,
    },
    rules: { packs: (rules?.packs ?? []).map((pack) => places.absolute(pack)) },
  };
}
