// What is known of programs' command lines, apart from what they print.

/** Programs whose own options come before a subcommand, with those options that take a separate value. */
const LEADING_OPTIONS: Readonly<Record<string, string>> = {
  git: "-C -c --git-dir --work-tree --namespace --config-env",
  jj: "-R --repository --at-op --color --config",
  hg: "-R --repository --cwd --config",
  gh: "-R --repo",
  cargo: "-C -Z --color --config",
  go: "-C",
  npm: "-C --prefix -w --workspace --loglevel --registry",
  pnpm: "-C --dir -F --filter --filter-prod --reporter --loglevel --workspace-concurrency",
  yarn: "--cwd",
  bun: "--cwd -F --filter -c --config --env-file",
  deno: "",
  uv: "--directory --project --color --config-file --cache-dir",
  poetry: "-C --directory -P --project",
  pip: "--python",
  mise: "-C --cd -E --env -j --jobs",
  make: "-C --directory -f --file -I -o -W",
  just: "-f --justfile -d --working-directory",
  task: "-d --dir -t --taskfile",
  docker: "-H --host -c --context --config -l --log-level",
  podman: "--connection",
  "docker-compose": "-f --file -p --project-name --profile --env-file --project-directory --progress",
  kubectl: "-n --namespace --context --kubeconfig --cluster",
  terraform: "",
  bazel: "--output_base --bazelrc",
  dotnet: "",
  swift: "",
  systemctl: "",
  apt: "-o",
  "apt-get": "-o",
};

export function hasSubcommands(program: string): boolean {
  return Object.hasOwn(LEADING_OPTIONS, program);
}

/** Where the first operand is, from `start`. `valued` lists the options that take the next word. */
export function firstOperand(args: readonly string[], valued: string, start = 0): number {
  const takesValue = valued.split(" ");
  let at = start;
  for (let word = args[at]; word !== undefined && /^[-+]./.test(word); word = args[at]) {
    at += takesValue.includes(word) ? 2 : 1;
    if (word === "--") break;
  }
  return Math.min(at, args.length);
}

/** The arguments from the subcommand on. */
export function fromSubcommand(program: string, args: readonly string[]): readonly string[] {
  if (!hasSubcommands(program)) return args;
  const valued = LEADING_OPTIONS[program] ?? "";
  const rest = args.slice(firstOperand(args, valued));
  const [first = "", , ...afterName] = rest;
  if (program === "make") {
    const targets = rest.filter(
      (word, at) => !/^-|=|^\d+$/.test(word) && !valued.split(" ").includes(rest[at - 1] ?? "?"),
    );
    return targets.length > 0 ? targets : ["all"];
  }
  if (program === "yarn" && first === "workspace") return afterName;
  if (first === "compose") return [first, ...fromSubcommand("docker-compose", rest.slice(1))];
  return first === "run" && program !== "uv" ? [first, ...rest.slice(firstOperand(rest, valued, 1))] : rest;
}

/** `--x` also stands for `--x=v`, and `-x` for `-axb`. */
export function hasArgument(args: readonly string[], token: string): boolean {
  const isShort = /^-[^-]$/.test(token);
  return args.some(
    (word) =>
      word === token ||
      (isShort
        ? /^-[a-z\d]+$/i.test(word) && word.includes(token.charAt(1))
        : token.startsWith("-") && word.startsWith(`${token}=`)),
  );
}

const EXACT_FLAG =
  /^(--?(json|jsonl|ndjson|xml|csv|h|help|version|porcelain|null|print0)|--((json-|help-|list)[\w-]*|machine|parseable|count|dry-run))(=|$)/;
const FORMAT_FLAG = /^(--?[\w.-]*(format|formatter|reporter|output|logger)|-[of])(?:=(.*))?$/i;
const MACHINE_FORMAT = /json|xml|yaml|[ct]sv|sarif|junit|checkstyle|template|\{\{/i;
const FILE_NAME = /\.\w+$/;

/** The argument, if there is one, by which any program is asked for exact or machine-readable output. */
export function exactForm(args: readonly string[]): string | undefined {
  return args.find((word, at) => {
    if (EXACT_FLAG.test(word) || /^-o(json|yaml)/.test(word)) return true;
    const flag = FORMAT_FLAG.exec(word);
    const value = flag ? (flag[3] ?? args[at + 1] ?? "") : "";
    return MACHINE_FORMAT.test(value) && !FILE_NAME.test(value);
  });
}

/** The same among assignments, as in `GOFLAGS=-json`. */
export function exactSetting(words: readonly string[]): string | undefined {
  return exactForm(words.flatMap((word) => /^[A-Z_]+=(.*)/.exec(word)?.[1]?.split(" ") ?? []));
}

const LIVE_FLAG =
  /^--?(watch[\w-]*|follow|interactive|ui|debug|pdb|trace|inspect[\w-]*|looponfail|continuous|serve\w*|open)(=|$)/i;
const LIVE_TASK = /(^|\w[:_-])(watch|serve|server|dev|start|ui|debug|open)($|[:_-])/;

/** Whether the arguments ask any program to keep running or to talk to a person. */
export function asksToStayLive(args: readonly string[]): boolean {
  return args.some((word) => LIVE_FLAG.test(word) || (/^\w[\w:-]*$/.test(word) && LIVE_TASK.test(word)));
}
