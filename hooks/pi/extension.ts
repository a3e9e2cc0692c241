import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { captureSessions, createContainer, installation, type Services } from "../../src/container.ts";
import { agentShellVariables } from "../../src/domain/capture/agent-shell.ts";
import { refusalAfter } from "../../src/domain/capture/policy.ts";
import { messageOf } from "../../src/domain/errors.ts";
import { printable } from "../../src/domain/text/control-codes.ts";
import { PiCalls } from "./calls.ts";
import { savedOutputs } from "./saved-outputs.ts";

type Handler<Event, Result> = (event: Event, context: ExtensionContext) => Promise<Result | undefined>;

/** Nothing is archived in this session. */
interface Off {
  readonly refusal?: string;
}

export function register(pi: ExtensionAPI, services: Services = createContainer()): void {
  if (process.platform !== "linux" && process.platform !== "darwin") {
    throw new Error(`YARP runs on Linux and macOS only, not on ${process.platform}`);
  }
  // Pi does not put a package's `bin` on PATH.
  Object.assign(process.env, agentShellVariables(services.get(installation), process.env.PATH));

  let calls: PiCalls | Off | undefined;
  let hasWarned = false;

  /** A throw from `tool_call` would block the tool, so no handler lets one out. */
  function guarded<Event, Result>(
    handle: (calls: PiCalls, event: Event, context: ExtensionContext) => Result | Promise<Result>,
  ): Handler<Event, Result> {
    return async (event, context) => {
      try {
        // The factory also runs when no session follows, and a program that embeds Pi may skip `session_start`.
        calls ??= openSession(services, context);
        return calls instanceof PiCalls ? await handle(calls, event, context) : undefined;
      } catch (error) {
        if (!hasWarned) warn(context, `a result was left as it is: ${messageOf(error)}`);
        hasWarned = true;
        return undefined;
      }
    };
  }

  pi.on(
    "session_start",
    guarded(() => undefined),
  );
  pi.on(
    "tool_execution_start",
    guarded((open, event) => open.start(event)),
  );
  const gate = guarded((open, event: ToolCallEvent, context) => open.call(event, context));
  pi.on("tool_call", async (event, context) => {
    const answer = await gate(event, context);
    const refusal = calls instanceof PiCalls ? undefined : calls?.refusal;
    return refusal === undefined ? answer : { block: true, reason: refusal };
  });
  pi.on(
    "tool_execution_update",
    guarded((open, event) => open.update(event)),
  );
  pi.on(
    "tool_result",
    guarded((open, event) => open.result(event)),
  );
  pi.on(
    "tool_execution_end",
    guarded((open, event, context) => open.end(event, context)),
  );
  pi.on(
    "message_end",
    guarded((open, event) => open.message(event)),
  );
  pi.on("session_shutdown", async () => {
    const closing = calls;
    calls = {};
    if (closing instanceof PiCalls) await closing.close();
  });
}

function openSession(services: Services, context: ExtensionContext): PiCalls | Off {
  try {
    const session = services.get(captureSessions).open(
      {
        agent: "pi",
        sourceSessionId: context.sessionManager.getSessionId(),
        startedAtMs: Date.parse(context.sessionManager.getHeader()?.timestamp ?? "") || undefined,
        trustedProject: context.isProjectTrusted() ? context.cwd : undefined,
      },
      (message) => warn(context, message),
    );
    session.recall(savedOutputs(context));
    session.warmUp();
    return new PiCalls(session);
  } catch (error) {
    const refusal = refusalAfter(error);
    warn(context, `${refusal ? "every tool call is refused" : "off"} until /reload: ${messageOf(error)}`);
    return { refusal };
  }
}

function warn(context: ExtensionContext, message: string): void {
  const line = `yarp: ${printable(message)}`;
  try {
    if (context.hasUI) return context.ui.notify(line, "warning");
  } catch {
    // A context throws once its session has been replaced.
  }
  console.error(line);
}
