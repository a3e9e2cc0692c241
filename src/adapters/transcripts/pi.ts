import type { ContentBlock } from "../../domain/archive/stored-result.ts";
import type { ToolOutput, ToolUse } from "../../domain/capture/tool-call.ts";
import { fieldsOf } from "../../domain/fields.ts";
import { blocksOf, contentOf, directoryEvents, type Format, stringAt } from "./format.ts";

/** The translation that Pi's hook uses. */
export interface PiPolicy {
  toolUse(name: string, input: unknown): ToolUse;
  toolOutput(
    name: string,
    result: { content: ContentBlock[]; isError: boolean; details?: unknown },
  ): ToolOutput;
}

export function piFormat(policy: PiPolicy): Format {
  return (line) => {
    if (line.type === "session") return directoryEvents(line);
    if (line.type !== "message") return undefined;
    const message = fieldsOf(line.message);
    if (message.role !== "toolResult") {
      return blocksOf(message.content)
        .filter((block) => block.type === "toolCall")
        .map((block) => ({
          kind: "request",
          id: stringAt(block, "id"),
          request: { name: stringAt(block, "name"), input: block.arguments },
        }));
    }
    const name = stringAt(message, "toolName");
    const result = {
      content: contentOf(message.content),
      isError: message.isError === true,
      details: message.details,
    };
    return [
      {
        kind: "answer",
        id: stringAt(message, "toolCallId"),
        call: (request) => ({
          tool: name === "exec_command" ? "bash" : name.toLowerCase(),
          input: request?.input,
          use: policy.toolUse(name, request?.input),
          output: policy.toolOutput(name, result),
        }),
      },
    ];
  };
}
