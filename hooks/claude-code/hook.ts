/** Answers one of Claude Code's hook events. It never answers "allow" and never changes an input. */
import {
  captureSessions,
  clock,
  config,
  environment,
  type Services,
  sessionFiles,
} from "../../src/container.ts";
import { refusalAfter } from "../../src/domain/capture/policy.ts";
import type { CaptureSession } from "../../src/domain/capture/session.ts";
import type { ToolCall } from "../../src/domain/capture/tool-call.ts";
import type { Config } from "../../src/domain/config/config.ts";
import { messageOf } from "../../src/domain/errors.ts";
import { printable } from "../../src/domain/text/control-codes.ts";
import type { SessionFiles } from "../../src/ports/session-files.ts";
import type { SessionEvent, ToolEvent } from "./event.schema.ts";
import { keptOutputOf } from "./failed-output.ts";
import { recalled, rememberChanges } from "./memory.ts";
import { MOD_FIELD, MOST_REPLACEMENT_BYTES, REPLACEMENT_TAG } from "./mod-contract.ts";
import { isGateMissing, prepareShell } from "./session-start.ts";
import {
  failureOutput,
  isReplaceable,
  MOST_SHOWN_BYTES,
  taskIdIn,
  toolOutput,
  toolUse,
  withShortened,
} from "./tools.ts";

export interface Answer {
  /** Shown to the user, not to the model. */
  systemMessage?: string;
  hookSpecificOutput?: object;
}

interface Context {
  readonly services: Services;
  readonly session: CaptureSession;
  readonly files: SessionFiles;
}

export async function answer(event: SessionEvent | ToolEvent, services: Services): Promise<Answer> {
  const files = services.get(sessionFiles)(event.session_id);
  const warnings: string[] = [];
  const warn = (topic: string, message: string): void => {
    if (files.claim(`warned-${topic}`)) warnings.push(`yarp: ${printable(message)}`);
  };
  // Without its folder a session cannot tell whether it has warned, so only its start does.
  if (event.hook_event_name === "SessionStart" && files.outputPlace() === undefined) {
    warnings.push("yarp: has no private folder in TMPDIR, so this session will not warn of faults");
  }
  const fields = await handle(event, services, files, warn).catch((error: unknown) => {
    warn("fault", `results stay as they are (see 'yarp doctor'): ${messageOf(error)}`);
    files.permitOutputs(false);
    return event.hook_event_name === "PreToolUse" ? denial(refusalAfter(error)) : undefined;
  });
  return {
    ...(warnings.length > 0 && { systemMessage: warnings.join("\n") }),
    ...(fields && { hookSpecificOutput: { hookEventName: event.hook_event_name, ...fields } }),
  };
}

async function handle(
  event: SessionEvent | ToolEvent,
  services: Services,
  files: SessionFiles,
  warn: (topic: string, message: string) => void,
): Promise<object | undefined> {
  files.sweep();
  if (event.hook_event_name === "SessionStart") {
    prepareShell(services, files);
    if (await isGateMissing(services)) {
      warn(
        "gate",
        `archive.on_failure = "block" has no effect until you run 'yarp install claude-code' again`,
      );
    }
  }
  // The shell cannot tell an excluded command from another.
  const { enabled, exclude } = services.get(config).archive;
  files.permitOutputs(enabled && exclude.length === 0);
  if (!("tool_name" in event)) return undefined;

  services.replace(config, withinHostLimits(services.get(config), event));
  const earlier = recalled(files);
  const memory = { ...earlier };
  const identity = { agent: "claude-code", sourceSessionId: event.session_id };
  const session = services
    .get(captureSessions)
    .open(identity, (message) => warn(memory.warned?.at(-1) ?? "fault", message), memory);
  try {
    return await toolEvent(event, { services, session, files });
  } finally {
    await session.close();
    rememberChanges(earlier, memory, files);
  }
}

/** Claude Code puts a preview in the place of a longer `yarp read`, or of a longer text for the mod. */
function withinHostLimits(settings: Config, event: ToolEvent): Config {
  const { cap_bytes, file_view_cap_bytes, recovery_cap_bytes } = settings.output;
  const most = event[MOD_FIELD] ? MOST_REPLACEMENT_BYTES : MOST_SHOWN_BYTES;
  const output = {
    ...settings.output,
    cap_bytes: Math.min(cap_bytes, most),
    file_view_cap_bytes: Math.min(file_view_cap_bytes, most),
    recovery_cap_bytes: Math.min(recovery_cap_bytes, MOST_SHOWN_BYTES),
  };
  return { ...settings, output };
}

async function toolEvent(event: ToolEvent, context: Context): Promise<object | undefined> {
  const { services, session } = context;
  const call: ToolCall = {
    id: event.tool_use_id,
    toolName: event.tool_name,
    input: event.tool_input,
    use: toolUse(event.tool_name, event.tool_input),
    workingDirectory: event.cwd ?? services.get(environment).workingDirectory,
    model: event.model,
    processId: taskIdIn(event.tool_input),
  };
  switch (event.hook_event_name) {
    case "PreToolUse": {
      if (services.get(config).archive.on_failure !== "block") return undefined;
      return denial((await session.begin(call)).refusal);
    }
    case "PostToolUse": {
      const { toolName } = call;
      const response = event.tool_response;
      const text = await session.record(
        exactUnless(isReplaceable(toolName, response), call),
        toolOutput(toolName, response),
      );
      if (text === undefined) return undefined;
      return event[MOD_FIELD] ? offer(text) : { updatedToolOutput: withShortened(toolName, response, text) };
    }
    case "PostToolUseFailure":
      return failure(event, exactUnless(event[MOD_FIELD] === true, call), context);
    default:
      return undefined;
  }
}

function denial(reason: string | undefined): object | undefined {
  return reason ? { permissionDecision: "deny", permissionDecisionReason: reason } : undefined;
}

function offer(text: string): object {
  return { additionalContext: REPLACEMENT_TAG + text };
}

function exactUnless(canReplace: boolean, call: ToolCall): ToolCall {
  return canReplace ? call : { ...call, use: { kind: "exact" } };
}

async function failure(event: ToolEvent, call: ToolCall, context: Context): Promise<object | undefined> {
  const { services, session, files } = context;
  const output = failureOutput(call.toolName, event.error ?? "");
  const startedAtMs = services.get(clock).now() - (event.duration_ms ?? 0);
  const kept = keptOutputOf(output, startedAtMs, files);
  const text = await session.record(call, { ...output, fullOutputPath: kept?.path });
  if (kept) files.discard(kept);
  return text === undefined ? undefined : offer(text);
}
