import type { Config } from "../domain/config/config.ts";
import type { ConfigDocument, Places, Problem } from "../domain/config/document.ts";

/** `config.toml`, for the commands that show and change it. Failures are `YarpError`s. */
export interface ConfigFile {
  readonly path: string;
  readonly places: Places;
  /** Parsed but not checked. Undefined when there is no file. */
  read(): ConfigDocument | undefined;
  /** The problem, with the file and line where it stands. */
  locate(problem: Problem): string;
  /** Writes a file that explains each setting, unless one exists. */
  create(): void;
  /** Changes the file to hold this document, keeping its comments and layout. */
  save(document: ConfigDocument): Promise<void>;
  format(value: Config): string;
}
