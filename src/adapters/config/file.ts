import { lstatSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { YarpError } from "../../domain/errors.ts";
import type { ConfigFile } from "../../ports/config-file.ts";
import type { Environment } from "../../ports/environment.ts";
import { writeFileAtomically } from "../fs/atomic-write.ts";
import { describe, parseDocument, readConfigText } from "./load.ts";
import { configPath, placesFor } from "./places.ts";
import { CONFIG_TEMPLATE } from "./template.ts";

export function tomlConfigFile({ variables }: Environment): ConfigFile {
  const path = configPath(variables);
  const textOr = (fallback: string): string => readConfigText(path)?.text ?? fallback;
  return {
    path,
    places: placesFor(variables),
    read() {
      const file = readConfigText(path);
      return file && parseDocument(file);
    },
    locate: (problem) => describe(problem, { path, text: textOr("") }),
    create() {
      if (lstatSync(path, { throwIfNoEntry: false })) throw new YarpError("config", `${path} already exists`);
      writeFileAtomically(path, CONFIG_TEMPLATE);
    },
    async save(document) {
      const { rewritten } = await import("./rewrite.ts");
      const text = rewritten(textOr("version = 1\n"), document);
      // Cloning gives both the same prototypes.
      if (!isDeepStrictEqual(structuredClone(parseDocument({ path, text })), structuredClone(document))) {
        throw new YarpError("config", `cannot change ${path} safely; edit it by hand`);
      }
      writeFileAtomically(path, text);
    },
    format: (config) => `${stringify(config).trimEnd()}\n`,
  };
}
