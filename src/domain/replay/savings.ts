import type { PastCall } from "../../ports/transcripts.ts";
import { textOf } from "../capture/tool-call.ts";
import { commandLabel } from "../shell/label.ts";
import { printable } from "../text/control-codes.ts";

export interface Tally {
  calls: number;
  shortened: number;
  bytesBefore: number;
  bytesAfter: number;
}

const MAX_TABLE_ROWS = 15;
const MAX_NAME_CHARS = 40;

const emptyTally = (): Tally => ({ calls: 0, shortened: 0, bytesBefore: 0, bytesAfter: 0 });
const saved = (tally: Tally): number => tally.bytesBefore - tally.bytesAfter;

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
    for (const tally of tallies) {
      tally.calls += 1;
      tally.shortened += Number(shortened !== undefined);
      tally.bytesBefore += bytesBefore;
      tally.bytesAfter += bytesAfter;
    }
    this.#errors += Number(output.isError);
  }

  toJSON(): object {
    const { calls, ...sums } = this.#total;
    return {
      toolCalls: calls,
      shellCalls: this.#byTool.get("bash")?.calls ?? 0,
      errors: this.#errors,
      ...sums,
      byTool: Object.fromEntries(ranked(this.#byTool)),
      byCommand: Object.fromEntries(ranked(this.#byCommand)),
    };
  }

  toText(): string {
    const tools = [heading("Tool"), ...rows(this.#byTool), row("total", this.#total)];
    const commands = this.#byCommand.size === 0 ? [] : [[], heading("Command"), ...rows(this.#byCommand)];
    const table = [...tools, ...commands];
    const width = (column: number): number => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
    const lines = table.map((cells) =>
      cells.map((cell, at) => (at === 0 ? cell.padEnd(width(at)) : cell.padStart(width(at)))).join("  "),
    );
    return `${lines.join("\n")}\n\nSavings are before anything that the agent would have fetched back.\n`;
  }
}

function tallyOf(tallies: Map<string, Tally>, name: string): Tally {
  const tally = tallies.get(name) ?? emptyTally();
  tallies.set(name, tally);
  return tally;
}

function ranked(tallies: ReadonlyMap<string, Tally>): [string, Tally][] {
  return [...tallies].toSorted(([, a], [, b]) => saved(b) - saved(a) || b.bytesBefore - a.bytesBefore);
}

function rows(tallies: ReadonlyMap<string, Tally>): string[][] {
  const all = ranked(tallies);
  const rest = all.splice(MAX_TABLE_ROWS);
  const others = emptyTally();
  for (const [, tally] of rest)
    for (const key of Object.keys(others) as (keyof Tally)[]) others[key] += tally[key];
  if (rest.length > 0) all.push([`(${rest.length} more)`, others]);
  return all.map(([name, tally]) => row(name, tally));
}

const heading = (name: string): string[] => [
  name,
  "Calls",
  "Shortened",
  "Bytes before",
  "Bytes after",
  "Saved",
];

function row(name: string, tally: Tally): string[] {
  const counts = [tally.calls, tally.shortened, tally.bytesBefore, tally.bytesAfter];
  const share = Math.floor((100 * saved(tally)) / Math.max(1, tally.bytesBefore));
  return [
    printable(name).slice(0, MAX_NAME_CHARS),
    ...counts.map((count) => count.toLocaleString("en-US")),
    `${share}%`,
  ];
}
