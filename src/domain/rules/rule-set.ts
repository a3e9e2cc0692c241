import type { Rule } from "./rule.ts";

export interface Pack {
  readonly id: string;
  /** SHA-256 of the source files, in hex. */
  readonly sourceDigest: string;
  /** Sorted by id. */
  readonly rules: readonly Rule[];
}

export interface LoadedPack extends Pack {
  readonly path: string;
  /** SHA-256 of the `.yrp` file, in hex. */
  readonly compiledDigest: string;
  readonly origin: "user" | "project";
}

/** The packs that apply beside the built-in rules. */
export interface RuleSet {
  readonly packs: readonly LoadedPack[];
  /** Why a pack was refused. It may have held a rule that keeps output exact, so nothing is summarised. */
  readonly refusal?: string;
}

export const BUILT_IN_ONLY: RuleSet = { packs: [] };

export interface PackSources {
  /** The user's own compiled packs. */
  readonly packs: readonly string[];
  /** A project that the host trusts. */
  readonly trustedProject?: string;
  /** Packs inside that project, in the place of its `.yarp/rules.yrp`. */
  readonly projectPacks?: readonly string[];
}

export type RuleLoader = (sources: PackSources) => RuleSet;
