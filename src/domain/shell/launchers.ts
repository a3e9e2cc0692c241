// Sees through programs that only start another: `timeout 60 uv run pytest` is pytest.
import { firstOperand, fromSubcommand } from "../rules/options.ts";
import type { Invocation } from "../rules/select.ts";
import type { SimpleCommand } from "./syntax.ts";

interface Launcher {
  /** Options that take the next word. */
  readonly valued?: string;
  /** Its own operands before the command, such as a duration or a container. */
  readonly operands?: number;
  /** A part of the shell, or one that may ask a question or detach: never wrapped. */
  readonly live?: true;
}

const NPX: Launcher = { valued: "-p --package -w --workspace --prefix -F --filter" };
const UV: Launcher = {
  valued:
    "--with --from --extra --group --package -p --python --project --directory --env-file --with-requirements",
};
const IN_CONTAINER: Launcher = { valued: "-e --env -u --user -w --workdir", operands: 1, live: true };

/** By program, or by program and subcommand. */
const LAUNCHERS: Readonly<Record<string, Launcher>> = {
  env: { valued: "-u --unset -C --chdir" },
  "cross-env": {},
  c8: { valued: "-r --reporter" },
  nyc: { valued: "-r --reporter" },
  timeout: { valued: "-k --kill-after -s --signal", operands: 1 },
  gtimeout: { valued: "-k --kill-after -s --signal", operands: 1 },
  nice: { valued: "-n" },
  stdbuf: { valued: "-i -o -e" },
  "xvfb-run": { valued: "-n -s" },
  xcrun: { valued: "--sdk" },
  time: { valued: "-f -o", live: true },
  command: { live: true },
  exec: { live: true },
  nohup: { live: true },
  sudo: { valued: "-u -g -D", live: true },
  npx: NPX,
  pnpx: NPX,
  bunx: NPX,
  "npm exec": NPX,
  "pnpm exec": NPX,
  "pnpm dlx": NPX,
  "yarn exec": NPX,
  "yarn dlx": NPX,
  "bun x": NPX,
  uvx: UV,
  "uv run": UV,
  "poetry run": {},
  "pdm run": {},
  "pipenv run": {},
  "hatch run": {},
  "pixi run": { valued: "-e" },
  "pipx run": { valued: "--spec" },
  "conda run": { valued: "-n --name -p --prefix" },
  "coverage run": { valued: "--source --rcfile" },
  "bundle exec": {},
  "go tool": {},
  "rustup run": { operands: 1 },
  "direnv exec": { operands: 1 },
  "docker exec": IN_CONTAINER,
  "podman exec": IN_CONTAINER,
};

const SHELLS = new Set(["bash", "sh", "dash", "zsh"]);
const JAVASCRIPT_TOOL =
  /^(jest|vitest|mocha|ava|playwright|cypress|tsc|vue-tsc|eslint|oxlint|biome|prettier|vite|next|turbo|nx|webpack)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const MAX_LAUNCHERS = 8;

export interface Launch {
  /** From the program as typed to the one that does the work. */
  readonly invocations: readonly Invocation[];
  readonly program: Invocation;
  /** The text that the program, a shell, is given to run. */
  readonly script?: string;
  readonly live: boolean;
}

export function launchOfCommand({ words }: SimpleCommand): Launch {
  let program = invocationOf(words.map(({ value }) => value));
  let live = false;
  const invocations = [program];
  while (invocations.length <= MAX_LAUNCHERS) {
    const started = startedBy(program);
    if (started === undefined || started.argv.length === 0) break;
    live ||= started.live === true;
    program = invocationOf(started.argv);
    invocations.push(program);
  }
  return { invocations, program, live, script: scriptOf(program) };
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function invocationOf([path = "", ...args]: readonly string[]): Invocation {
  const name = fileNameOf(path);
  // `./find` is somebody's script, whatever its name.
  const isInstalled =
    !path.includes("/") || /^@|(^|\/)(\.|s)?bin\/[^/]+$|\/(gradlew|mvnw|configure|manage\.py)$/.test(path);
  const tool = name
    .replace(/@.*/s, "")
    .replace(/^(python|pip|gcc|g\+\+|clang|clang\+\+|clang-tidy)-?[\d.]+$/, "$1");
  return { name, tool: isInstalled ? tool : "", args };
}

function startedBy({ tool, args }: Invocation): { argv: readonly string[]; live?: boolean } | undefined {
  const [subcommand = "", ...rest] = fromSubcommand(tool, args);
  if (tool === "command" && /^-[vV]/.test(subcommand)) return undefined;
  if (Object.hasOwn(LAUNCHERS, tool)) return afterOptions(LAUNCHERS[tool], args);
  if (Object.hasOwn(LAUNCHERS, `${tool} ${subcommand}`))
    return afterOptions(LAUNCHERS[`${tool} ${subcommand}`], rest);
  if (subcommand === "compose" && rest[0] === "exec") return afterOptions(IN_CONTAINER, rest.slice(1));
  if (["pnpm", "yarn", "bun"].includes(tool) && JAVASCRIPT_TOOL.test(subcommand))
    return { argv: [subcommand, ...rest] };
  if (tool === "mise" && ["exec", "x"].includes(subcommand) && rest.includes("--")) {
    return { argv: rest.slice(rest.indexOf("--") + 1) };
  }
  if (tool === "python" || tool === "php") {
    const at = firstOperand(args, "-W -X -d");
    const runsTool = args[at - 1] === "-m" || /(^|\/)(manage\.py|artisan|bin\/[\w-]+)$/.test(args[at] ?? "");
    if (runsTool) return { argv: args.slice(at) };
  }
  return undefined;
}

function afterOptions(
  { valued = "", operands = 0, live }: Launcher = {},
  args: readonly string[],
): { argv: readonly string[]; live?: boolean } {
  let at = firstOperand(args, valued) + operands;
  while (args[at] === "--" || ASSIGNMENT.test(args[at] ?? "")) at += 1;
  return { argv: args.slice(at), live };
}

function scriptOf({ tool, args }: Invocation): string | undefined {
  if (SHELLS.has(tool)) {
    const at = firstOperand(args, "-o -eo -euo -O");
    // With -x or -v, the shell prints lines of its own.
    const flags = args
      .slice(0, at)
      .filter((word) => /^-\w+$/.test(word))
      .join("");
    return flags.includes("c") && !/[xvin]/.test(flags) ? args[at] : undefined;
  }
  // Without -e, script(1) does not return the command's exit code.
  return tool === "script" && /^-q?eq?c$/.test(args[0] ?? "") ? args[1] : undefined;
}
