import { textOf } from "../../domain/capture/tool-call.ts";
import { fieldsOf } from "../../domain/fields.ts";
import { quoteWords } from "../../domain/shell/quote.ts";
import type { PastCall } from "../../ports/transcripts.ts";
import {
  contentOf,
  directoryEvents,
  type Format,
  type Request,
  stringAt,
  UNKNOWN_REQUEST,
} from "./format.ts";

const SHELL_TOOLS: readonly string[] = [
  "exec_command",
  "shell",
  "shell_command",
  "local_shell",
  "container.exec",
];
const HEADER =
  /^((?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output lines|Script)\b.*\n){1,6})Output:\n?/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;

/** Codex has no hook of ours, so this is also its policy: the header stays, and the rest may be shortened. */
export const codexFormat: Format = (line) => {
  const item = fieldsOf(line.payload);
  if (line.type === "session_meta" || line.type === "turn_context") return directoryEvents(item);
  if (line.type !== "response_item") return undefined;
  const requested = (name: string, input: unknown): ReturnType<Format> => [
    { kind: "request", id: stringAt(item, "call_id"), request: { name, input } },
  ];
  switch (item.type) {
    case "function_call":
      return requested(stringAt(item, "name"), decoded(item.arguments));
    case "custom_tool_call":
      return requested(stringAt(item, "name"), item.input);
    case "local_shell_call":
      return requested("local_shell", item.action);
    case "function_call_output":
    case "custom_tool_call_output":
      return [
        { kind: "answer", id: stringAt(item, "call_id"), call: (request) => callOf(request, item.output) },
      ];
    default:
      return [];
  }
};

// A model may write arguments that are not JSON.
function decoded(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return json;
  }
}

function commandOf({ name, input }: Request): string | undefined {
  const command = SHELL_TOOLS.includes(name) ? (fieldsOf(input).cmd ?? fieldsOf(input).command) : undefined;
  if (Array.isArray(command)) return quoteWords(command.map(String));
  return typeof command === "string" ? command : undefined;
}

function callOf(request: Request = UNKNOWN_REQUEST, answer: unknown): PastCall {
  // Early versions wrap the output and its exit code in JSON.
  const wrapped = fieldsOf(typeof answer === "string" && answer.startsWith('{"output":') && decoded(answer));
  const content = contentOf(wrapped.metadata === undefined ? answer : wrapped.output);
  const whole = textOf(content);
  const [header = "", notices = ""] = HEADER.exec(whole) ?? [];
  const code = fieldsOf(wrapped.metadata).exit_code ?? EXIT_CODE.exec(notices)?.[1];
  const exitCode = code === undefined ? undefined : Number(code);
  const command = commandOf(request);
  const name = request.name === "apply_patch" ? "edit" : request.name.toLowerCase();
  return {
    tool: SHELL_TOOLS.includes(name) ? "bash" : name,
    input: request.input,
    use: command === undefined ? { kind: "other" } : { kind: "shell", command },
    output: {
      content,
      isError: (exitCode ?? 0) !== 0,
      exitCode,
      text: whole.slice(header.length),
      notices: notices.trimEnd(),
      completeness: "unknown",
    },
  };
}
