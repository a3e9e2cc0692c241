import { loadConfig } from "../adapters/config/load.ts";
import { environment, provide } from "../container.ts";
import type { Config } from "../domain/config/config.ts";

export const config = provide<Config>((services) => loadConfig(services.get(environment)));
