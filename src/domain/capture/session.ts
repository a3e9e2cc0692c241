import type { CallKey, SessionIdentity } from "../archive/model.ts";
import { messageOf } from "../errors.ts";
import { ArchiveLink, type Failure, isRejection, type SessionMemory } from "./archive-link.ts";
import { CallRecord } from "./call-record.ts";
import { type CapturedCall, RecordedCall, unarchivedCall, withheldCall } from "./captured-call.ts";
import type { CaptureContext, CapturePorts, CaptureSettings } from "./context.ts";
import { Exclusions, type SavedOutput } from "./exclusions.ts";
import { refusalFor, wrapperFor } from "./policy.ts";
import type { ToolCall, ToolOutput } from "./tool-call.ts";

export type Warn = (message: string) => void;

const FIRST_ACKNOWLEDGEMENT_MS = 2000;
const CLOSE_MS = 5000;

/** Takes the tool calls of one agent session through the archive. Nothing here throws into the host. */
export class CaptureSession {
  readonly #identity: SessionIdentity;
  readonly #context: CaptureContext;
  readonly #warn: Warn;
  readonly #memory: SessionMemory;

  constructor(
    identity: SessionIdentity,
    settings: CaptureSettings,
    ports: CapturePorts,
    warn: Warn,
    memory: SessionMemory,
  ) {
    this.#identity = identity;
    this.#warn = warn;
    this.#memory = memory;
    const link = new ArchiveLink(ports.writer, ports.clock, memory, (failure) => this.#report(failure));
    const exclusions = new Exclusions(settings.config.archive.exclude, settings.home, memory);
    this.#context = { ports, settings, link, exclusions, fault: (error) => this.#fault(error) };
    if (settings.rules.refusal) this.#warnOnce("rules", settings.rules.refusal);
  }

  /** For a long-lived host: starts the broker, and clears away what killed wrappers left. */
  warmUp(): void {
    const { ports, settings } = this.#context;
    try {
      if (settings.config.archive.enabled) ports.writer.warmUp();
      ports.spools().sweep();
    } catch (error) {
      this.#fault(error);
    }
  }

  /** For a session that goes on after a restart: what was excluded before stays so. */
  recall(outputs: Iterable<SavedOutput>): void {
    this.#context.exclusions.recall(outputs);
  }

  /** Commits the input of a call that is about to run. */
  begin(call: ToolCall): Promise<CapturedCall> {
    return this.#admit(call, false);
  }

  /** Takes a call that has already run from start to finish, and gives the text to show in its output's place. */
  async record(call: ToolCall, output: ToolOutput): Promise<string | undefined> {
    const captured = await this.#admit(call, true);
    const text = await captured.result(output);
    await captured.finish();
    return text;
  }

  /** Waits a bounded time for the writes still under way. */
  close(): Promise<void> {
    const { writer, clock } = this.#context.ports;
    return new Promise((resolve) => {
      const cancel = clock.after(CLOSE_MS, resolve);
      void writer
        .close()
        .catch((error: unknown) => this.#fault(error))
        .then(cancel)
        .then(resolve);
    });
  }

  async #admit(call: ToolCall, mayHaveBegun: boolean): Promise<CapturedCall> {
    const { settings, link, exclusions } = this.#context;
    const { enabled, on_failure } = settings.config.archive;
    if (!enabled) return unarchivedCall();
    let cause: string;
    try {
      if (exclusions.coverCall(call)) return withheldCall(exclusions);
      if (link.isPaused && on_failure === "continue") return unarchivedCall();
      const begun = await this.#open(call, mayHaveBegun);
      if (begun instanceof RecordedCall) return begun;
      cause = begun.error;
    } catch (error) {
      this.#fault(error);
      cause = messageOf(error);
    }
    return unarchivedCall(on_failure === "block" ? refusalFor(cause) : undefined);
  }

  async #open(call: ToolCall, mayHaveBegun: boolean): Promise<RecordedCall | Failure> {
    const { clock } = this.#context.ports;
    const deadline = clock.monotonic() + FIRST_ACKNOWLEDGEMENT_MS;
    const key = { session: this.#identity, sourceCallId: call.id };
    const first = await this.#commitInput(call, key, FIRST_ACKNOWLEDGEMENT_MS);
    if (first instanceof RecordedCall || !isRejection(first)) return first;

    const earlier = mayHaveBegun ? this.#context.ports.reader().callByKey(key) : undefined;
    if (earlier?.finishedAtMs === null) return this.#recorded(call, key, earlier.ref);
    // Some providers number their calls afresh in every turn, so the id may be taken.
    const unique = { ...key, sourceCallId: `${call.id}#${clock.now()}` };
    const second = await this.#commitInput(
      call,
      unique,
      Math.max(1, Math.floor(deadline - clock.monotonic())),
    );
    if (!(second instanceof RecordedCall)) this.#report(second);
    return second;
  }

  async #commitInput(call: ToolCall, key: CallKey, deadlineMs: number): Promise<RecordedCall | Failure> {
    const { settings, link, ports } = this.#context;
    const { toolName, provider, model, workingDirectory, input } = call;
    const wrapper = wrapperFor(call, key, settings, settings.program);
    const now = ports.clock.now();
    const answer = await link.attempt(
      {
        operation: "begin_call",
        session: key.session,
        // Another hook may yet drop the wrapper, and the call must be able to finish without its streams.
        call: {
          sourceCallId: key.sourceCallId,
          toolName,
          provider,
          model,
          workingDirectory,
          startedAtMs: now,
          requiresStreams: false,
        },
        inputBefore: call.askedInput ?? input ?? null,
        inputAfter: (wrapper === undefined ? input : call.rewriting?.inputFor(wrapper)) ?? null,
        capturedAtMs: now,
      },
      deadlineMs,
    );
    if (!answer.ok) return answer;
    if (answer.archiveRef === undefined) throw new Error("the archive gave no reference");
    return this.#recorded(call, key, answer.archiveRef, wrapper);
  }

  #recorded(call: ToolCall, key: CallKey, ref: string, wrapper?: string): RecordedCall {
    const { link, ports } = this.#context;
    return new RecordedCall(this.#context, call, new CallRecord(key, ref, link, ports.clock), wrapper);
  }

  #report({ cause, error }: Failure): void {
    const isFinal = cause === "version-mismatch";
    const effect = isFinal
      ? "archiving and shortening are off for this session"
      : "results stay unshortened while they cannot be archived (see 'yarp doctor')";
    this.#warnOnce(isFinal ? cause : "archive", `${effect}: ${error}`);
  }

  #fault(error: unknown): void {
    this.#warnOnce("archive", `a result was left as it is: ${messageOf(error)}`);
  }

  #warnOnce(topic: string, message: string): void {
    const warned = (this.#memory.warned ??= []);
    if (warned.includes(topic)) return;
    warned.push(topic);
    this.#warn(message);
  }
}
