import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fieldsOf } from "../../domain/fields.ts";
import { quote, quoteWords } from "../../domain/shell/quote.ts";
import type { Environment, Installation } from "../../ports/environment.ts";
import { removeSessionFolder } from "../fs/session-folder.ts";
import { SettingsFile } from "./settings-file.ts";
import { belowHome, built, hostFolder, type HostLayout } from "./setup.ts";

const EVENTS = ["SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure"] as const;
const CANNOT_START = "yarp: cannot start, as it or its Node has moved. Run 'yarp install claude-code' again.";

const isOurHook = (hook: unknown): boolean =>
  /\byarp["']? hook claude-code\b/.test(String(fieldsOf(hook).command));

function isOurGroup(group: unknown): boolean {
  const { hooks } = fieldsOf(group);
  return Array.isArray(hooks) && hooks.length > 0 && hooks.every(isOurHook);
}

/** If YARP is gone, the session's start says so once, and its calls stay quiet. */
function group(event: (typeof EVENTS)[number], { node, executable }: Installation): unknown {
  const otherwise =
    event === "SessionStart" ? `echo ${quote(JSON.stringify({ systemMessage: CANNOT_START }))}` : "true";
  const command = `${quoteWords([node, executable, "hook", "claude-code"])} 2>/dev/null || ${otherwise}`;
  return { hooks: [{ type: "command", command }] };
}

/** `commitsInputFirst` is whether a call must be archived before it may run. */
export function claudeCode(environment: Environment, commitsInputFirst: () => boolean): HostLayout {
  const folder = (): string =>
    hostFolder(environment, "CLAUDE_CONFIG_DIR", () => belowHome(".claude", environment.variables));
  const open = (): SettingsFile => new SettingsFile(join(folder(), "settings.json"));
  return {
    name: "claude-code",
    folder,
    advice: [
      "It takes effect in the next session. No permission was granted: to let the model recover output unasked,",
      'add "Bash(yarp search *)" and "Bash(yarp read *)" to permissions.allow, or do so with /permissions.',
    ],
    obstacle() {
      const file = open();
      const isOff = file.value(["disableAllHooks"]) === true;
      return file.notPlainJson() ?? (isOff ? `disableAllHooks is true in ${file.path}` : undefined);
    },
    forgetSessions: () => removeSessionFolder(environment),
    settings(copy) {
      const file = open();
      for (const event of EVENTS) {
        for (const [at, other] of file.list(["hooks", event]).entries()) {
          if (!isOurGroup(other)) file.removeEntries(["hooks", event, at, "hooks"], isOurHook);
        }
        const isWanted = copy && (event !== "PreToolUse" || commitsInputFirst());
        file.setEntries(["hooks", event], isOurGroup, isWanted ? [group(event, copy)] : []);
      }
      return [file];
    },
    // With a manifest, Claude Code loads a skill's folder as a plugin too.
    files(copy, skill) {
      const manifest = {
        name: "yarp",
        version: copy.version,
        description: "Puts YARP's shortened results in place.",
      };
      return skill
        .set("hooks/mod.js", readFileSync(built(copy, "claude-code-mod.js"), "utf8"))
        .set("hooks/hooks.json", `${JSON.stringify({ modules: ["./mod.js"] })}\n`)
        .set(".claude-plugin/plugin.json", `${JSON.stringify(manifest)}\n`);
    },
  };
}
