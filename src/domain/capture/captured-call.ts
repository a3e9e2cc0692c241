import type { SpoolReservation } from "../../ports/spools.ts";
import type { StoredResult } from "../archive/stored-result.ts";
import type { CallRecord, Spooled } from "./call-record.ts";
import { commitSource } from "./commit-source.ts";
import type { CaptureContext } from "./context.ts";
import type { Exclusions } from "./exclusions.ts";
import { PLAIN_CAP } from "./policy.ts";
import { archivedText, salvage } from "./raw-streams.ts";
import { type Shortening, shorteningFor, type Shown } from "./shorten-result.ts";
import {
  type HostResult,
  textOf,
  type ToolCall,
  type ToolOutput,
  type ToolUse,
  withText,
} from "./tool-call.ts";

type Input = Pick<ToolCall, "input" | "use">;

/** One call after its input was offered to the archive. No method rejects. */
export interface CapturedCall {
  /** Why the host must not run the call. */
  readonly refusal?: string;
  /** The command to run in the place of the model's. */
  readonly wrapper?: string;
  /** `archive.exclude` keeps the call's output out of the archive. */
  readonly isWithheld: boolean;
  /** The text to show in the place of the output's, if any. `ranAs` is for a host where input can still change. */
  result(output: ToolOutput, ranAs?: Input): Promise<string | undefined>;
  /** Saves a result that has to wait before it is final. */
  stage(provisional: HostResult): void;
  /**
   * Records what the model is given: by default, what `result` gave. Without `result`, the call never ran.
   * Resolves to the raw output when the archive has since failed, and a wrapper's summary must be taken back.
   */
  finish(final?: HostResult): Promise<string | undefined>;
  /** The result will hold the output of a call that is withheld. */
  withhold(): void;
}

export function unarchivedCall(refusal?: string): CapturedCall {
  const nothing = (): Promise<undefined> => Promise.resolve(undefined);
  return { refusal, isWithheld: false, result: nothing, finish: nothing, stage() {}, withhold() {} };
}

export function withheldCall(exclusions: Exclusions): CapturedCall {
  return {
    ...unarchivedCall(),
    isWithheld: true,
    async result(output) {
      exclusions.extendTo(output);
      return undefined;
    },
  };
}

export class RecordedCall implements CapturedCall {
  readonly wrapper: string | undefined;
  isWithheld = false;
  readonly #context: CaptureContext;
  readonly #call: ToolCall;
  readonly #record: CallRecord;
  readonly #reservation: SpoolReservation | undefined;
  /** What the model would get without us. */
  #original: ToolOutput | undefined;
  #shown: Shown | undefined;

  constructor(context: CaptureContext, call: ToolCall, record: CallRecord, wrapper?: string) {
    this.#context = context;
    this.#call = call;
    this.#record = record;
    this.wrapper = wrapper;
    this.#reservation = wrapper === undefined ? undefined : context.ports.spools().reserve(record.key);
  }

  withhold(): void {
    this.isWithheld = true;
  }

  async result(output: ToolOutput, ranAs: Input = this.#call): Promise<string | undefined> {
    // A host that repeats an id may bring a second result, which this reference does not name.
    if (this.#original) return undefined;
    this.#original = output;
    try {
      this.#shown = await this.#capture(output, ranAs);
    } catch (error) {
      this.#context.fault(error);
    }
    this.#reservation?.release();
    return this.#shown?.text ?? (this.#original === output ? undefined : textOf(this.#original.content));
  }

  stage(provisional: HostResult): void {
    if (this.#original) void this.#record.stage(this.#after(provisional));
  }

  async finish(final = this.#given()): Promise<string | undefined> {
    if (final === undefined) return undefined;
    const original = this.#original;
    if (original === undefined) this.#reservation?.release();
    const committed = this.#record.finish(this.#after(final), original !== undefined);
    // What we shortened ourselves stays: its source has committed, and later hooks never saw the original.
    if (!original || this.#shown || this.wrapper === undefined) return undefined;
    // What another hook has changed is not ours to undo.
    if (textOf(final.content) !== textOf(original.content) || (await committed).ok) return undefined;
    try {
      return await archivedText(this.#context.ports.reader(), this.#record.key, original.notices);
    } catch (error) {
      this.#context.fault(error);
      return undefined;
    }
  }

  async #capture(output: ToolOutput, ranAs: Input): Promise<Shown | undefined> {
    const { exclusions, ports } = this.#context;
    const isOurWrapper = this.wrapper !== undefined && commandOf(ranAs.use) === this.wrapper;
    if (!isOurWrapper && exclusions.cover(ranAs.input, this.#call.workingDirectory)) this.withhold();
    if (this.isWithheld) {
      exclusions.extendTo(output);
      return void this.#record.before(this.#stored(output));
    }
    const spools = this.#reservation?.abandoned();
    if (spools) return this.#salvage(output, spools);
    const source = { output, before: this.#stored(output), shortening: this.#shortening(output, ranAs.use) };
    return commitSource(this.#record, source, ports.files);
  }

  #shortening(output: ToolOutput, ranAs: ToolUse): Shortening | undefined {
    const { use, nested } = this.#call;
    const shortening = nested
      ? undefined
      : shorteningFor(ranAs, output, this.#record.ref, this.#context.settings);
    // A command that was wrapped or changed prints something other than what was planned.
    const isPlanned = this.wrapper === undefined && commandOf(ranAs) === commandOf(use);
    return shortening && !isPlanned ? { ...shortening, treatment: PLAIN_CAP } : shortening;
  }

  /** The wrapper was killed before it could print, so we do what it would have done. */
  async #salvage(output: ToolOutput, spools: Spooled): Promise<Shown | undefined> {
    const { settings, ports } = this.#context;
    const shortening = shorteningFor(this.#call.use, output, this.#record.ref, settings);
    const { original, shown } = await salvage(spools, ports.files, output, shortening);
    this.#original = { ...output, content: withText(output.content, original) };
    const answers = await Promise.all([
      this.#record.streams(spools, shown?.streams),
      this.#record.before(this.#stored(this.#original)),
    ]);
    return answers.every((answer) => answer.ok && !answer.streamsSkipped) ? shown : undefined;
  }

  #given(): HostResult | undefined {
    const original = this.#original;
    return original && this.#shown
      ? { ...original, content: withText(original.content, this.#shown.text) }
      : original;
  }

  /** An unshortened result keeps the fields of its `before`, so that the two share a payload. */
  #after({ content, isError, extras }: HostResult): StoredResult {
    const after = { extras, ...this.#original, content, isError };
    if (this.#shown === undefined) return this.#stored(after);
    return { ...this.#stored({ ...after, extras: {} }), shortening: this.#shown.kind };
  }

  #stored({ content, isError, exitCode, extras }: HostResult): StoredResult {
    if (this.isWithheld) return { content: [], isError };
    return { ...extras, content, isError, exitCode, nested: this.#call.nested ? true : undefined };
  }
}

function commandOf(use: ToolUse): string | undefined {
  return use.kind === "shell" ? use.command : undefined;
}
