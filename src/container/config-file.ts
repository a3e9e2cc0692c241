import { tomlConfigFile } from "../adapters/config/file.ts";
import { environment, provide } from "../container.ts";
import { ConfigEditor } from "../domain/config/editor.ts";
import type { ConfigFile } from "../ports/config-file.ts";
import { ruleLoader } from "./rules.ts";

export const configFile = provide<ConfigFile>((services) => tomlConfigFile(services.get(environment)));
export const configEditor = provide<ConfigEditor>(
  (services) =>
    new ConfigEditor(services.get(configFile), (packs) => services.get(ruleLoader)({ packs }).refusal),
);
