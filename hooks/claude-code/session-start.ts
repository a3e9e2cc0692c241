import { config, environment, fileAppender, installation, type Services } from "../../src/container.ts";
import { quote } from "../../src/domain/shell/quote.ts";
import type { SessionFiles } from "../../src/ports/session-files.ts";
import { keepingTrap } from "./failed-output.ts";

/** Claude Code runs the file that `CLAUDE_ENV_FILE` names before each command, after the permission check. */
export function prepareShell(services: Services, files: SessionFiles): void {
  const script = services.get(environment).variables.CLAUDE_ENV_FILE;
  if (!script) return;
  const { node, shellFolder } = services.get(installation);
  const variables = `export YARP_NODE=${quote(node)} PATH=${quote(shellFolder)}:"$PATH"\n`;
  services.get(fileAppender)(script, variables + keepingTrap(files));
}

/** Whether `"block"` was chosen after the hooks were installed. */
export async function isGateMissing(services: Services): Promise<boolean> {
  if (services.get(config).archive.on_failure !== "block") return false;
  const { hostSetups } = await import("../../src/container.ts");
  const setup = services.get(hostSetups).find(({ name }) => name === "claude-code");
  return (
    setup?.drift().some(({ edits }) => edits?.some((edit) => edit.startsWith("+ hooks.PreToolUse"))) === true
  );
}
