/** The resolved configuration. Keys are spelled as in `config.toml`; paths are absolute. */
export interface Config {
  readonly version: 1;
  readonly pruning: {
    readonly enabled: boolean;
    readonly wrap: "auto" | "always" | "never";
    /** Commands that get no typed summary. */
    readonly exclude: readonly string[];
  };
  readonly output: OutputLimits;
  readonly archive: {
    readonly enabled: boolean;
    readonly path: string;
    readonly on_failure: "continue" | "block";
    /** Commands and paths that are never stored, and so never shortened. */
    readonly exclude: readonly string[];
    /** 0 keeps everything. */
    readonly keep_days: number;
  };
  readonly rules: { readonly packs: readonly string[] };
}

export interface OutputLimits {
  /** 0 switches the cap off. */
  readonly cap_bytes: number;
  /** 0 leaves file views exact. */
  readonly file_view_cap_bytes: number;
  readonly recovery_cap_bytes: number;
  readonly recovery_cap_lines: number;
}

export const DEFAULT_OUTPUT_LIMITS: OutputLimits = {
  cap_bytes: 5120,
  file_view_cap_bytes: 5120,
  recovery_cap_bytes: 32_768,
  recovery_cap_lines: 1900,
};
