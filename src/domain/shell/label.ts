import { builtInsFor } from "../rules/built-in/rules.ts";
import { fromSubcommand, hasSubcommands } from "../rules/options.ts";
import { type Launch, launchOfCommand } from "./launchers.ts";
import { isSetUp } from "./set-up.ts";
import { parseShell } from "./syntax.ts";

const SUBCOMMAND = /^[a-z][\w:.-]{0,31}$/;
const HAS_SECOND_LEVEL = /^(gh \w+|(npm|pnpm|yarn|bun|mise) run|deno task|docker compose|uv pip|go mod)$/;
const MAX_NAME_CHARS = 40;

/** A short name under which to group a command's calls, such as `cargo test`. */
export function commandLabel(text: string): string {
  const launches = parseShell(text).commands.map(launchOfCommand);
  const working = launches.filter((launch) => !isSetUp(launch));
  const main =
    working.find(({ program }) => !["echo", "printf"].includes(program.tool)) ?? working[0] ?? launches[0];
  if (main?.script !== undefined) return commandLabel(main.script);
  return (main && labelOf(main)) || "(shell)";
}

export function labelOf({ program: { name, tool, args } }: Launch): string {
  let label = (tool || name).slice(0, MAX_NAME_CHARS);
  const isDivided =
    tool === "yarp" ||
    hasSubcommands(tool) ||
    builtInsFor(tool).rules.some(({ match }) => match.argv_prefix?.length);
  const [first = "", second = ""] = fromSubcommand(tool, args);
  if (!isDivided || !SUBCOMMAND.test(first) || (tool === "make" && !args.includes(first))) return label;
  label += ` ${first}`;
  return HAS_SECOND_LEVEL.test(label) && SUBCOMMAND.test(second) ? `${label} ${second}` : label;
}
