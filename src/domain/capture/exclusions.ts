import { isExcluded } from "../shell/exclusion.ts";
import type { SessionMemory } from "./archive-link.ts";
import type { ToolCall, ToolOutput } from "./tool-call.ts";

/** A past call whose whole output the host keeps in a file. */
export interface SavedOutput {
  readonly input: unknown;
  readonly workingDirectory: string;
  readonly fullOutputPath: string;
}

const REMEMBERED = 100;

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

  coverCall({ input, askedInput, workingDirectory, processId }: ToolCall): boolean {
    if (processId !== undefined && this.#memory.withheldProcesses?.includes(processId)) return true;
    return [input, askedInput].some((given) => this.cover(given, workingDirectory));
  }

  /** The host invites the model to fetch an excluded call's output from a file or a process, so those are excluded too. */
  extendTo({ fullOutputPath, processId }: Pick<ToolOutput, "fullOutputPath" | "processId">): void {
    const memory = this.#memory;
    if (fullOutputPath !== undefined) memory.withheldFiles = latest(memory.withheldFiles, fullOutputPath);
    if (processId !== undefined) memory.withheldProcesses = latest(memory.withheldProcesses, processId);
  }

  recall(outputs: Iterable<SavedOutput>): void {
    if (this.#patterns.length === 0) return;
    for (const saved of outputs) if (this.cover(saved.input, saved.workingDirectory)) this.extendTo(saved);
  }
}

function latest(earlier: readonly string[] | undefined, item: string): string[] {
  return [...new Set(earlier).add(item)].slice(-REMEMBERED);
}
