/** What a command is known to print. `build` covers compilers and linters. */
export type OutputKind = "test" | "build" | "diff" | "search" | "list" | "status" | "log";

export interface LinePattern {
  readonly kind: "exact" | "prefix" | "suffix" | "contains";
  readonly value: string;
  readonly case: "sensitive" | "ascii_insensitive";
  readonly trim: "none" | "start" | "both";
}

export interface LineFilter {
  readonly stripAnsi: boolean;
  readonly drop: readonly LinePattern[];
  /** When not empty, only these lines stay. `drop` wins. */
  readonly keep: readonly LinePattern[];
}

export interface SummaryPolicy {
  readonly maxLineBytes: number;
  readonly maxOutputBytes: number;
  readonly minSavingsBytes: number;
  readonly minSavingsBasisPoints: number;
}

/** What a pack's rule asks for beyond the kind of output. Built-in rules leave this to the engine. */
export interface RuleLimits {
  readonly success: SummaryPolicy;
  readonly failure: SummaryPolicy;
  readonly filter?: LineFilter;
  /** From a project's pack: may not hide the outcome or a diagnostic. */
  readonly restricted: boolean;
}

/** What may be done to a result: decided before it is seen, carried out by the summary engine. */
export type Treatment =
  /** A proven direct `yarp search` or `yarp read`: never touched. */
  | { readonly kind: "recovery" }
  /** Every command that prints is of a known kind, so routine lines may go even below the cap. */
  | { readonly kind: "summary"; readonly outputs: readonly OutputKind[]; readonly rule?: RuleLimits }
  /** Exact within the cap. `hints` are the kinds that some part of the output may have. */
  | { readonly kind: "cap"; readonly hints: readonly OutputKind[] }
  /** Consecutive lines of one file, starting at its line `firstLine` where that is known. */
  | { readonly kind: "file-view"; readonly path: string; readonly firstLine?: number };

export type Outcome = "success" | "failure" | "unknown";
