import type { ConfigFile } from "../../ports/config-file.ts";
import { YarpError } from "../errors.ts";
import type { Config } from "./config.ts";
import {
  type ConfigDocument,
  type Problem,
  problemsIn,
  resolveConfig,
  valueAt,
  withValue,
} from "./document.ts";
import { settings, type SettingValue, unknownKey, valueFromWords } from "./settings.ts";

/** Why these rule packs cannot be used, if they cannot. */
export type PackCheck = (packs: readonly string[]) => string | undefined;

const PACKS = ["rules", "packs"];

/** Reads and changes the configuration, checking its rule packs too. */
export class ConfigEditor {
  readonly #file: ConfigFile;
  readonly #checkPacks: PackCheck;

  constructor(file: ConfigFile, checkPacks: PackCheck) {
    this.#file = file;
    this.#checkPacks = checkPacks;
  }

  /** Every fault of the file, each with its line. */
  faults(): string[] {
    return this.#problems(this.#document()).map((problem) => this.#file.locate(problem));
  }

  resolved(): Config {
    const [fault] = this.faults();
    if (fault !== undefined) throw new YarpError("config", fault);
    return resolveConfig(this.#document(), this.#file.places);
  }

  get(key: string): SettingValue {
    if (!settings().has(key)) throw new YarpError("config", unknownKey(key));
    return valueAt(this.resolved(), key.split(".")) as SettingValue;
  }

  async set(key: string, words: readonly string[]): Promise<void> {
    await this.#change(
      key,
      withValue({ version: 1, ...this.#document() }, key.split("."), valueFromWords(key, words)),
    );
  }

  /** Also removes an unknown key that the file holds. */
  async unset(key: string): Promise<void> {
    const document = this.#document();
    const isSet = valueAt(document, key.split(".")) !== undefined;
    const isStray = problemsIn(document).some((problem) => problem.key.join(".") === key);
    if (key === "version") throw new YarpError("config", "version cannot be unset");
    if (!settings().has(key) && !isStray) throw new YarpError("config", unknownKey(key));
    if (isSet) await this.#change(key, withValue(document, key.split(".")));
  }

  // A file with several faults can be mended one key at a time, but is not otherwise changed.
  async #change(key: string, document: ConfigDocument): Promise<void> {
    const problems = this.#problems(document);
    const own = problems.find((problem) => problem.key.join(".") === key);
    if (own !== undefined) throw new YarpError("config", own.message);
    if (problems[0] !== undefined && problems.length >= this.#problems(this.#document()).length) {
      throw new YarpError("config", this.#file.locate(problems[0]));
    }
    await this.#file.save(document);
  }

  #document(): ConfigDocument {
    return this.#file.read() ?? { version: 1 };
  }

  #problems(document: ConfigDocument): Problem[] {
    const problems = problemsIn(document);
    if (problems.some(({ key }) => key.join() === PACKS.join())) return problems;
    const packs = (valueAt(document, PACKS) ?? []) as readonly string[];
    const refusal = this.#checkPacks(packs.map((pack) => this.#file.places.absolute(pack)));
    return refusal === undefined
      ? problems
      : [...problems, { key: PACKS, message: `rules.packs: ${refusal}` }];
  }
}
