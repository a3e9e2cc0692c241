import type { PastCall } from "../../ports/transcripts.ts";
import { textOf } from "../capture/tool-call.ts";
import { commandLabel } from "../shell/label.ts";

export interface Tally {
  calls: number;
  shortened: number;
  bytesBefore: number;
  bytesAfter: number;
}

export type NamedTally = readonly [name: string, tally: Tally];

export interface SavingsReport {
  readonly total: Tally;
  readonly errors: number;
  /** Both with the largest saving first. */
  readonly byTool: readonly NamedTally[];
  readonly byCommand: readonly NamedTally[];
}

const emptyTally = (): Tally => ({ calls: 0, shortened: 0, bytesBefore: 0, bytesAfter: 0 });
export const saved = (tally: Tally): number => tally.bytesBefore - tally.bytesAfter;

export function sum(a: Tally, b: Tally): Tally {
  return {
    calls: a.calls + b.calls,
    shortened: a.shortened + b.shortened,
    bytesBefore: a.bytesBefore + b.bytesBefore,
    bytesAfter: a.bytesAfter + b.bytesAfter,
  };
}

/** Adds up what shortening would have saved, against what the host did show. */
export class Savings {
  readonly #total = emptyTally();
  readonly #byTool = new Map<string, Tally>();
  readonly #byCommand = new Map<string, Tally>();
  #errors = 0;

  add({ tool, use, output }: PastCall, shortened: string | undefined): void {
    const bytesBefore = Buffer.byteLength(textOf(output.content));
    const bytesAfter = shortened === undefined ? bytesBefore : Buffer.byteLength(shortened);
    const command = "command" in use ? use.command : undefined;
    const tallies = [this.#total, tallyOf(this.#byTool, tool)];
    if (command !== undefined) tallies.push(tallyOf(this.#byCommand, commandLabel(command)));
    const one = { calls: 1, shortened: Number(shortened !== undefined), bytesBefore, bytesAfter };
    for (const tally of tallies) Object.assign(tally, sum(tally, one));
    this.#errors += Number(output.isError);
  }

  report(): SavingsReport {
    return {
      total: this.#total,
      errors: this.#errors,
      byTool: ranked(this.#byTool),
      byCommand: ranked(this.#byCommand),
    };
  }
}

function tallyOf(tallies: Map<string, Tally>, name: string): Tally {
  const tally = tallies.get(name) ?? emptyTally();
  tallies.set(name, tally);
  return tally;
}

function ranked(tallies: ReadonlyMap<string, Tally>): NamedTally[] {
  return [...tallies].toSorted(([, a], [, b]) => saved(b) - saved(a) || b.bytesBefore - a.bytesBefore);
}
