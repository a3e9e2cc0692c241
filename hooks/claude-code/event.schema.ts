export interface SessionEvent {
  readonly hook_event_name: string;
  readonly session_id: string;
  readonly cwd?: string;
  readonly model?: string;
}

export interface ToolEvent extends SessionEvent {
  readonly tool_name: string;
  readonly tool_use_id: string;
  readonly tool_input?: unknown;
  readonly tool_response?: unknown;
  readonly error?: string;
  readonly duration_ms?: number;
  readonly yarp_mod?: boolean;
}

export type Valid = SessionEvent | ToolEvent;

const name = { type: "string", pattern: "." };
const text = { type: "string" };

/** Only what we read: Claude Code adds fields in most releases. */
export const schema = {
  type: "object",
  required: ["hook_event_name", "session_id"],
  dependencies: { tool_name: ["tool_use_id"] },
  properties: {
    hook_event_name: name,
    session_id: name,
    cwd: text,
    model: text,
    tool_name: name,
    tool_use_id: name,
    error: text,
    duration_ms: { type: "number" },
    yarp_mod: { type: "boolean" },
  },
};
