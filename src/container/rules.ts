import { localPackFiles } from "../adapters/packs/pack-files.ts";
import { provide } from "../container.ts";
import { loadRules } from "../domain/rules/load.ts";
import type { RuleLoader } from "../domain/rules/rule-set.ts";
import type { PackFiles } from "../ports/pack-files.ts";

export const packFiles = provide<PackFiles>(() => localPackFiles);
export const ruleLoader = provide<RuleLoader>(
  (services) => (sources) => loadRules(services.get(packFiles), sources),
);
