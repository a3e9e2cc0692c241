/** Translates OpenCode's hooks to capture. It never changes a call's arguments, which permission rules match. */
import {
  captureSessions,
  createContainer,
  environment,
  installation,
  type Services,
} from "../../src/container.ts";
import { agentShellVariables } from "../../src/domain/capture/agent-shell.ts";
import type { CapturedCall } from "../../src/domain/capture/captured-call.ts";
import { refusalAfter } from "../../src/domain/capture/policy.ts";
import type { CaptureSession } from "../../src/domain/capture/session.ts";
import { messageOf } from "../../src/domain/errors.ts";
import { fieldsOf } from "../../src/domain/fields.ts";
import { printable } from "../../src/domain/text/control-codes.ts";
import type { CallIds, Hooks, PluginInput, PluginOptions, ToolResult } from "./api.ts";
import { showInstead, thrownOutput, toolOutput, toolUse } from "./tools.ts";

export function plugin(input: PluginInput, options: PluginOptions = {}, services = createContainer()): Hooks {
  if (typeof options.node === "string") {
    services.replace(installation, { ...services.get(installation), node: options.node });
  }
  const calls = new Calls(input, services);
  let hasWarned = false;

  /** A throw from a hook would become the call's result. */
  async function guarded<T>(
    action: () => T | Promise<T>,
    otherwise?: (error: unknown) => T,
  ): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      if (!hasWarned) warn(input, `results stay as they are (see 'yarp doctor'): ${messageOf(error)}`);
      hasWarned = true;
      return otherwise?.(error);
    }
  }

  return {
    "chat.message": ({ sessionID }) => guarded(() => calls.warmUp(sessionID)),
    async "shell.env"(_call, { env }) {
      const copy = services.get(installation);
      let path = env.PATH ?? services.get(environment).variables.PATH;
      Object.assign(env, agentShellVariables(copy, path));
      // We come first, and a later plugin, such as one for direnv, may set a PATH of its own.
      Object.defineProperty(env, "PATH", {
        get: () => agentShellVariables(copy, path).PATH,
        set(later: string) {
          path = later;
        },
      });
    },
    async "tool.execute.before"(call, { args }) {
      const refusal = await guarded(() => calls.begin(call, args), refusalAfter);
      if (refusal !== undefined) throw new Error(refusal);
    },
    "tool.execute.after": (call, result) => guarded(() => calls.end(call, result)),
    event: ({ event }) => guarded(() => calls.observe(fieldsOf(event.properties).part)),
    dispose: () => guarded(() => calls.close()),
  };
}

/** The calls under way in all sessions of one OpenCode project. */
class Calls {
  readonly #input: PluginInput;
  readonly #services: Services;
  readonly #sessions = new Map<string, CaptureSession>();
  readonly #open = new Map<string, CapturedCall>();

  constructor(input: PluginInput, services: Services) {
    this.#input = input;
    this.#services = services;
  }

  /** The broker can start while the model thinks. */
  warmUp(sessionId: string): void {
    this.#session(sessionId).warmUp();
  }

  /** Gives the reason to refuse the call, if any. */
  async begin(ids: CallIds, args: unknown): Promise<string | undefined> {
    // In code mode, a script's calls are numbered below its own.
    const parent = this.#open.get(keyOf({ ...ids, callID: /^(.+)\/\d+$/.exec(ids.callID)?.[1] }));
    const call = await this.#session(ids.sessionID).begin({
      id: ids.callID,
      toolName: ids.tool,
      input: args,
      use: toolUse(ids.tool, args),
      workingDirectory: this.#input.directory,
      nested: parent !== undefined,
    });
    if (call.isWithheld) parent?.withhold();
    this.#open.set(keyOf(ids), call);
    return call.refusal;
  }

  async end(ids: CallIds & { args: unknown }, result: ToolResult = {}): Promise<void> {
    const call = this.#take(ids);
    if (call === undefined) return;
    const ranAs = { input: ids.args, use: toolUse(ids.tool, ids.args) };
    const text = await call.result(toolOutput(ids.tool, result), ranAs);
    await call.finish();
    if (text !== undefined) showInstead(result, text);
  }

  /** A call that was refused or threw ends only in an update of its message part, too late to be changed. */
  async observe(part: unknown): Promise<void> {
    const { sessionID, callID, state } = fieldsOf(part);
    const { status, error, input } = fieldsOf(state);
    const call = status === "error" ? this.#take({ sessionID, callID }) : undefined;
    if (call === undefined) return;
    const text = String(error);
    const output = thrownOutput(text);
    if (output) await call.result(output, { input, use: { kind: "exact" } });
    await call.finish({ content: [{ type: "text", text }], isError: true });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
  }

  #take(ids: Ids): CapturedCall | undefined {
    const call = this.#open.get(keyOf(ids));
    this.#open.delete(keyOf(ids));
    return call;
  }

  #session(sourceSessionId: string): CaptureSession {
    const session =
      this.#sessions.get(sourceSessionId) ??
      this.#services
        .get(captureSessions)
        .open({ agent: "opencode", sourceSessionId }, (message) => warn(this.#input, message));
    this.#sessions.set(sourceSessionId, session);
    return session;
  }
}

type Ids = Readonly<Record<"sessionID" | "callID", unknown>>;

const keyOf = ({ sessionID, callID }: Ids): string => JSON.stringify([sessionID, callID]);

function warn({ client }: PluginInput, text: string): void {
  const message = `yarp: ${printable(text)}`;
  // Stray output would garble the full-screen interface, and `opencode run` shows no toast.
  if (!process.stderr.isTTY || process.argv.includes("run")) console.error(message);
  Promise.resolve()
    .then(() => client.tui.showToast({ body: { message, variant: "warning" } }))
    .catch(() => undefined);
}
