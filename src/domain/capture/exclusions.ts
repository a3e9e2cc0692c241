import { isExcluded } from "../shell/exclusion.ts";
import type { SessionMemory } from "./archive-link.ts";
import type { ToolOutput } from "./tool-call.ts";

/** A past call whose whole output the host keeps in a file. */
export interface SavedOutput {
  readonly input: unknown;
  readonly workingDirectory: string;
  readonly fullOutputPath: string;
}

const REMEMBERED_FILES = 100;

/** `archive.exclude` for one session. */
export class Exclusions {
  readonly #patterns: readonly string[];
  readonly #home: string | undefined;
  readonly #memory: SessionMemory;

  constructor(patterns: readonly string[], home: string | undefined, memory: SessionMemory) {
    this.#patterns = patterns;
    this.#home = home;
    this.#memory = memory;
  }

  cover(input: unknown, workingDirectory: string): boolean {
    const patterns = [...this.#patterns, ...(this.#memory.withheldFiles ?? [])];
    return isExcluded({ input, workingDirectory }, patterns, this.#home);
  }

  /** The host invites the model to read the file that holds an excluded call's output, so that is excluded too. */
  extendTo({ fullOutputPath }: Pick<ToolOutput, "fullOutputPath">): void {
    if (fullOutputPath === undefined) return;
    this.#memory.withheldFiles = [...(this.#memory.withheldFiles ?? []), fullOutputPath].slice(
      -REMEMBERED_FILES,
    );
  }

  recall(outputs: Iterable<SavedOutput>): void {
    if (this.#patterns.length === 0) return;
    for (const saved of outputs) if (this.cover(saved.input, saved.workingDirectory)) this.extendTo(saved);
  }
}
