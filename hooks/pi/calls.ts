import { isDeepStrictEqual } from "node:util";
import type {
  ExtensionContext,
  MessageEndEvent,
  ToolCallEvent,
  ToolCallEventResult,
  ToolExecutionEndEvent,
  ToolExecutionStartEvent,
  ToolExecutionUpdateEvent,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import type { CapturedCall } from "../../src/domain/capture/captured-call.ts";
import type { CaptureSession } from "../../src/domain/capture/session.ts";
import { type ToolCall, withText } from "../../src/domain/capture/tool-call.ts";
import { commandField, hostResult, type PiResult, processIdIn, toolOutput, toolUse } from "./tools.ts";

interface OpenCall {
  /** The model's own arguments. */
  readonly args: unknown;
  captured?: CapturedCall;
  /** The latest partial result. */
  progress?: unknown;
}

type CallEvent = Pick<ToolExecutionStartEvent, "toolCallId" | "toolName" | "parentToolCallId">;

/** Follows the tool calls of one Pi session through Pi's events, in the order that Pi fires them. */
export class PiCalls {
  readonly #session: CaptureSession;
  readonly #open = new Map<string, OpenCall>();

  constructor(session: CaptureSession) {
    this.#session = session;
  }

  start({ toolCallId, args }: ToolExecutionStartEvent): void {
    this.#open.set(toolCallId, { args });
  }

  async call(event: ToolCallEvent, context: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const open = this.#open.get(event.toolCallId) ?? { args: event.input };
    this.#open.set(event.toolCallId, open);
    const { input } = event;
    const field = commandField(event.toolName) ?? "";
    const inputFor = (command: string): unknown => ({ ...input, [field]: command });
    const captured = await this.#session.begin({
      ...toolCall(event, input, context),
      askedInput: isDeepStrictEqual(open.args, input) ? undefined : open.args,
      rewriting: canWrap(input) ? { hostKeepsOutput: event.toolName === "bash", inputFor } : undefined,
    });
    open.captured = captured;
    if (captured.wrapper !== undefined) Object.assign(input, { [field]: captured.wrapper });
    return captured.refusal === undefined ? undefined : { block: true, reason: captured.refusal };
  }

  update({ toolCallId, partialResult }: ToolExecutionUpdateEvent): void {
    const open = this.#open.get(toolCallId);
    if (open) open.progress = partialResult;
  }

  async result(event: ToolResultEvent): Promise<ToolResultEventResult | undefined> {
    const { toolName, input, content, structuredContent } = event;
    const open = this.#open.get(event.toolCallId);
    const text = await open?.captured?.result(toolOutput(toolName, event, open.progress), {
      input,
      use: toolUse(toolName, input),
    });
    // Pi deletes `structuredContent` unless it comes back with the content.
    return text === undefined ? undefined : { content: withText(content, text), structuredContent };
  }

  async end(event: ToolExecutionEndEvent, context: ExtensionContext): Promise<void> {
    const open = this.#open.get(event.toolCallId);
    if (open === undefined) return;
    // Invalid arguments, or a block by an earlier extension, skip `tool_call`.
    const captured = (open.captured ??= await this.#session.begin(toolCall(event, open.args, context)));
    const { content = [], ...rest } = event.result as Partial<PiResult>;
    const result = hostResult({ ...rest, content, isError: event.isError });
    if (event.parentToolCallId !== undefined) {
      // A script's call gets no message.
      this.#open.delete(event.toolCallId);
      if (captured.isWithheld) this.#open.get(event.parentToolCallId)?.captured?.withhold();
      await captured.finish(result);
    } else if (this.#open.size > 1) {
      // The message comes only when the whole batch has ended.
      captured.stage(result);
    }
  }

  async message({ message }: MessageEndEvent): Promise<Pick<MessageEndEvent, "message"> | undefined> {
    if (message.role !== "toolResult") return undefined;
    const captured = this.#open.get(message.toolCallId)?.captured;
    this.#open.delete(message.toolCallId);
    const original = await captured?.finish(hostResult(message));
    return original === undefined
      ? undefined
      : { message: { ...message, content: withText(message.content, original) } };
  }

  async close(): Promise<void> {
    await this.#session.close();
  }
}

function toolCall(event: CallEvent, input: unknown, context: ExtensionContext): ToolCall {
  return {
    id: event.toolCallId,
    toolName: event.toolName,
    input,
    use: toolUse(event.toolName, input),
    processId: processIdIn(event.toolName, input),
    workingDirectory: context.cwd,
    provider: context.model?.provider,
    model: context.model?.id,
    nested: event.parentToolCallId !== undefined,
  };
}

/** The wrapper would take a command's terminal away, and is quoted for the default shell only. */
function canWrap(input: object): boolean {
  return !("tty" in input && input.tty) && !("shell" in input && input.shell);
}
