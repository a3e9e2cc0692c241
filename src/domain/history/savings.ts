import type { ArchivedCall } from "../../ports/archive-reader.ts";
import type { ShorteningKind } from "../archive/stored-result.ts";
import { commandLabel } from "../shell/label.ts";
import type { CallEffect } from "./past-call.ts";
import { localDay } from "./local-time.ts";
import { commandOf, programOf } from "./stored-json.ts";
import { fetchedReference, isLoneRun } from "./yarp-uses.ts";

/** Bytes of tool results that reached a model. `bytesSaved` is `bytesBefore - bytesAfter - bytesFetched`. */
export interface Tally {
  calls: number;
  shortened: number;
  /** Shortened results from which the agent later fetched something back. */
  recovered: number;
  bytesBefore: number;
  bytesAfter: number;
  bytesFetched: number;
  bytesSaved: number;
}

export interface Row<Name extends string = string> extends Tally {
  readonly name: Name;
}

export interface Savings {
  readonly firstCallMs: number | null;
  readonly lastCallMs: number | null;
  readonly total: Tally;
  /** The part of the total that rests on an assumed cut by the host. */
  readonly assumed: Tally;
  /** Calls that fetched something back. They count in `bytesFetched` alone. */
  readonly recoveryCalls: number;
  /** Results that went to a script. They count nowhere. */
  readonly nestedCalls: number;
  readonly byDay: readonly Row[];
  readonly byTool: readonly Row[];
  readonly byCommand: readonly Row[];
  readonly byKind: readonly Row<ShorteningKind>[];
  /** Typed summaries alone, as they are switched off command by command. */
  readonly summariesByCommand: readonly Row[];
}

/** A recovery's result, waiting for the call that it quoted. */
interface Fetch {
  bytes: number;
  readonly call: ArchivedCall;
}

const LABELS_KEPT = 2048;
const OTHER_RECOVERIES = "(recovery of other calls)";

function emptyTally(): Tally {
  return {
    calls: 0,
    shortened: 0,
    recovered: 0,
    bytesBefore: 0,
    bytesAfter: 0,
    bytesFetched: 0,
    bytesSaved: 0,
  };
}

function add(sum: Tally, part: Tally): void {
  sum.calls += part.calls;
  sum.shortened += part.shortened;
  sum.recovered += part.recovered;
  sum.bytesBefore += part.bytesBefore;
  sum.bytesAfter += part.bytesAfter;
  sum.bytesFetched += part.bytesFetched;
  sum.bytesSaved += part.bytesSaved;
}

class Breakdown<Name extends string = string> {
  readonly #rows = new Map<Name, Row<Name>>();

  add(name: Name, part: Tally): void {
    const row = this.#rows.get(name) ?? { name, ...emptyTally() };
    this.#rows.set(name, row);
    add(row, part);
  }

  /** Largest effect first, be it a gain or a loss. */
  rows(): Row<Name>[] {
    return [...this.#rows.values()].toSorted(
      (a, b) => Math.abs(b.bytesSaved) - Math.abs(a.bytesSaved) || b.bytesBefore - a.bytesBefore,
    );
  }
}

/** Adds up calls, newest first, so that each recovery is known before the call that it is charged to. */
export class SavingsLedger {
  readonly #labels = new Map<string, string>();
  readonly #fetches = new Map<string, Fetch>();
  readonly #prefixLengths = new Set<number>();
  readonly #total = emptyTally();
  readonly #assumed = emptyTally();
  readonly #byDay = new Breakdown();
  readonly #byTool = new Breakdown();
  readonly #byCommand = new Breakdown();
  readonly #byKind = new Breakdown<ShorteningKind>();
  readonly #summaries = new Breakdown();
  #firstCallMs: number | null = null;
  #lastCallMs: number | null = null;
  #recoveryCalls = 0;
  #nestedCalls = 0;

  add(record: CallEffect, input: unknown): void {
    const { call } = record;
    this.#lastCallMs ??= call.startedAtMs;
    this.#firstCallMs = call.startedAtMs;
    const reference = fetchedReference(programOf(input));
    if (record.nested) this.#nestedCalls++;
    else if (reference === undefined) this.#addResult(record, commandOf(input));
    else {
      const fetch = this.#fetches.get(reference) ?? { bytes: 0, call };
      // What was fetched from a recovery that was itself shortened goes back to the first cause.
      fetch.bytes += record.bytesAfter + (this.#takeFetches(call.ref) ?? 0);
      this.#fetches.set(reference, fetch);
      if (reference !== "") this.#prefixLengths.add(reference.length);
      this.#recoveryCalls++;
    }
  }

  finish(): Savings {
    for (const { bytes, call } of this.#fetches.values()) {
      const loss = { ...emptyTally(), bytesFetched: bytes, bytesSaved: -bytes };
      this.#book(call, OTHER_RECOVERIES, loss);
    }
    this.#fetches.clear();
    return {
      firstCallMs: this.#firstCallMs,
      lastCallMs: this.#lastCallMs,
      total: this.#total,
      assumed: this.#assumed,
      recoveryCalls: this.#recoveryCalls,
      nestedCalls: this.#nestedCalls,
      byDay: this.#byDay.rows().toSorted((a, b) => (a.name < b.name ? -1 : 1)),
      byTool: this.#byTool.rows(),
      byCommand: this.#byCommand.rows(),
      byKind: this.#byKind.rows(),
      summariesByCommand: this.#summaries.rows(),
    };
  }

  #takeFetches(ref: string): number | undefined {
    let bytes: number | undefined;
    for (const length of this.#prefixLengths) {
      const fetch = this.#fetches.get(ref.slice(0, length));
      if (fetch === undefined) continue;
      bytes = (bytes ?? 0) + fetch.bytes;
      this.#fetches.delete(ref.slice(0, length));
    }
    return bytes;
  }

  #addResult(record: CallEffect, command: string | null): void {
    const { shortening, bytesAfter } = record;
    // The host's call only passed on what the runner's own call has counted.
    if (shortening === null && command !== null && isLoneRun(command)) return;
    const fetched = this.#takeFetches(record.call.ref);
    // What another extension did to a result is no saving of ours.
    const bytesBefore = shortening === null ? bytesAfter : record.bytesBefore;
    const part: Tally = {
      calls: 1,
      shortened: Number(shortening !== null),
      recovered: Number(shortening !== null && fetched !== undefined),
      bytesBefore,
      bytesAfter,
      bytesFetched: fetched ?? 0,
      bytesSaved: bytesBefore - bytesAfter - (fetched ?? 0),
    };
    const label = command === null ? undefined : this.#labelOf(command);
    this.#book(record.call, label, part);
    if (shortening !== null) this.#byKind.add(shortening, part);
    if (shortening === "summary" && label !== undefined) this.#summaries.add(label, part);
    if (record.beforeIsAssumed) add(this.#assumed, part);
  }

  /** Agents repeat their commands, and parsing one costs as much as reading a call. */
  #labelOf(command: string): string {
    if (this.#labels.size >= LABELS_KEPT) this.#labels.clear();
    const label = this.#labels.get(command) ?? commandLabel(command);
    this.#labels.set(command, label);
    return label;
  }

  #book(call: ArchivedCall, command: string | undefined, part: Tally): void {
    add(this.#total, part);
    this.#byDay.add(localDay(call.startedAtMs), part);
    this.#byTool.add(call.toolName, part);
    if (command !== undefined) this.#byCommand.add(command, part);
  }
}
