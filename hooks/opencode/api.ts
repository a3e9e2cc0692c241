/** The part of OpenCode's plugin interface that we use. */

export interface PluginInput {
  readonly directory: string;
  readonly client: {
    readonly tui: { showToast(request: { body: { message: string; variant: "warning" } }): Promise<unknown> };
  };
}

export interface PluginOptions {
  /** The Node that YARP was installed with: OpenCode itself runs on Bun. */
  readonly node?: unknown;
}

export interface CallIds {
  readonly sessionID: string;
  readonly callID: string;
  readonly tool: string;
}

export interface McpBlock {
  readonly type: string;
  readonly text?: string;
  readonly resource?: { readonly text?: string };
}

/** Changed in place. An MCP tool gives `content`, which OpenCode has not cut yet; any other gives `output`. */
export interface ToolResult {
  output?: string;
  content?: readonly McpBlock[];
  readonly metadata?: unknown;
}

export interface Hooks {
  "chat.message"?(prompt: { sessionID: string }): Promise<void>;
  "shell.env"?(call: unknown, shell: { env: Record<string, string> }): Promise<void>;
  /** A throw refuses the call. */
  "tool.execute.before"?(call: CallIds, request: { args: unknown }): Promise<void>;
  /** Not for a call that was refused or threw. */
  "tool.execute.after"?(call: CallIds & { args: unknown }, result?: ToolResult): Promise<void>;
  event?(published: { event: { type: string; properties?: unknown } }): Promise<void>;
  dispose?(): Promise<void>;
}
