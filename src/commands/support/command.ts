import type { Services } from "../../container.ts";
import type { FailureKind } from "../../domain/errors.ts";

export interface Flag {
  readonly type: "string" | "boolean";
  readonly description: string;
  readonly short?: string;
  readonly multiple?: boolean;
  /** How help names the value, such as `FILE`. */
  readonly valueName?: string;
}

export type Flags = Readonly<Record<string, Flag>>;

type Single<F extends Flag> = F["type"] extends "string" ? string : boolean;
type FlagValue<F extends Flag> = F extends { multiple: true } ? Single<F>[] : Single<F>;
export type FlagValues<F extends Flags> = { readonly [Name in keyof F]?: FlagValue<F[Name]> };

export interface Invocation<F extends Flags> {
  readonly flags: FlagValues<F>;
  readonly operands: readonly string[];
}

/** A command, declared once for both oclif and the launcher. Its name is its path under `src/commands`. */
export interface Command<F extends Flags = Flags> {
  readonly summary: string;
  readonly description?: string;
  /** Each form, as it follows the command's name. */
  readonly usage: readonly string[];
  /** Whole command lines. */
  readonly examples: readonly string[];
  readonly flags: F;
  /** How many operands it takes, at least and at most. */
  readonly operands: readonly [number, number];
  /** Flags end at the first operand, so that what follows may be another program's. */
  readonly flagsFirst?: boolean;
  /** Kinds of failure that this command reports with another kind's exit code. */
  readonly failsAs?: Readonly<Partial<Record<FailureKind, FailureKind>>>;
  /** Returns the exit code, or nothing for 0. Failures are thrown as `YarpError`. */
  run(invocation: Invocation<F>, services: Services): Promise<number | void> | number | void;
}

export function defineCommand<const F extends Flags>(command: Command<F>): Command<F> {
  return command;
}
