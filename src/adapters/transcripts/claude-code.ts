import { textOf, type ToolOutput, type ToolUse } from "../../domain/capture/tool-call.ts";
import { type Fields, fieldsOf } from "../../domain/fields.ts";
import type { PastCall } from "../../ports/transcripts.ts";
import {
  blocksOf,
  contentOf,
  directoryEvents,
  type Format,
  type Request,
  stringAt,
  type TranscriptEvent,
  UNKNOWN_REQUEST,
} from "./format.ts";

/** The translation that Claude Code's hook uses. */
export interface ClaudeCodePolicy {
  toolUse(name: string, input: unknown): ToolUse;
  toolOutput(name: string, response: unknown): ToolOutput;
  failureOutput(name: string, error: string): ToolOutput;
  isReplaceable(name: string, response: unknown): boolean;
}

export function claudeCodeFormat(policy: ClaudeCodePolicy): Format {
  function callOf({ name, input }: Request, result: Fields, recorded: unknown): PastCall {
    const content = contentOf(result.content);
    const text = textOf(content);
    const call = { tool: name.toLowerCase(), input, use: policy.toolUse(name, input) };
    // Savings count against the content that the model was given, whatever else was recorded.
    if (result.is_error === true)
      return { ...call, output: { ...policy.failureOutput(name, text), content } };
    // A subagent's transcript has the content alone.
    const response =
      recorded ??
      { Bash: { stdout: text }, Grep: { content: text }, Glob: { content: text } }[name] ??
      content;
    const output = { ...policy.toolOutput(name, response), content };
    if (call.use.kind !== "shell" || policy.isReplaceable(name, response)) return { ...call, output };
    return { ...call, use: { ...call.use, kind: "exact" }, output };
  }

  function eventsOf(block: Fields, recorded: unknown): TranscriptEvent[] {
    if (block.type === "tool_use") {
      return [
        {
          kind: "request",
          id: stringAt(block, "id"),
          request: { name: stringAt(block, "name"), input: block.input },
        },
      ];
    }
    if (block.type !== "tool_result") return [];
    return [
      {
        kind: "answer",
        id: stringAt(block, "tool_use_id"),
        call: (request = UNKNOWN_REQUEST) => callOf(request, block, recorded),
      },
    ];
  }

  return (line) => {
    if (line.type !== "assistant" && line.type !== "user") return undefined;
    const blocks = blocksOf(fieldsOf(line.message).content);
    const isOnlyResult = blocks.filter((block) => block.type === "tool_result").length === 1;
    return [
      ...directoryEvents(line),
      ...blocks.flatMap((block) => eventsOf(block, isOnlyResult ? line.toolUseResult : undefined)),
    ];
  };
}
