import { readFileSync, statSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import type { Config } from "../../domain/config/config.ts";
import {
  type ConfigDocument,
  type Problem,
  problemsIn,
  resolveConfig,
  valueAt,
} from "../../domain/config/document.ts";
import { InvalidConfig } from "../../domain/config/invalid-config.ts";
import { messageOf, YarpError } from "../../domain/errors.ts";
import type { Environment } from "../../ports/environment.ts";
import { configPath, placesFor } from "./places.ts";

const MAX_FILE_BYTES = 64 * 1024;

export interface ConfigText {
  readonly path: string;
  readonly text: string;
}

export function loadConfig({ variables }: Environment): Config {
  const file = readConfigText(configPath(variables));
  return resolveConfig(file === undefined ? {} : validDocument(file), placesFor(variables));
}

/** Undefined when there is no file. A byte order mark stays in the text. */
export function readConfigText(path: string): ConfigText | undefined {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found === undefined) return undefined;
    if (!found.isFile()) throw new Error("it is not a regular file");
    if (found.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES} bytes`);
    return {
      path,
      text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path)),
    };
  } catch (error) {
    throw new YarpError("config", `cannot read ${path}: ${messageOf(error)}`);
  }
}

export function parseDocument({ path, text }: ConfigText): ConfigDocument {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = text.split("\n")[error.line - 1]?.trim();
    throw new InvalidConfig(`${path}: line ${error.line}: ${cause}${line ? `, in \`${line}\`` : ""}`, text);
  }
}

function validDocument(file: ConfigText): ConfigDocument {
  const document = parseDocument(file);
  const [problem] = problemsIn(document);
  if (problem !== undefined) throw new InvalidConfig(describe(problem, file), file.text);
  return document;
}

export function describe({ key, message }: Problem, { path, text }: ConfigText): string {
  return `${path}: line ${lineOf(key, text)}: ${message}`;
}

// The parser keeps no positions, so this finds the last mention of the key before which it is not yet defined.
function lineOf(key: readonly string[], text: string): number {
  const lines = text.split(/(?<=\n)/);
  const lacksKey = (count: number): boolean => {
    try {
      return valueAt(parse(lines.slice(0, count).join("")), key) === undefined;
    } catch {
      return false;
    }
  };
  return Math.max(1, 1 + lines.findLastIndex((line, at) => line.includes(key.at(-1) ?? "") && lacksKey(at)));
}
