import type { OutputKind } from "../../summary/treatment.ts";

/**
 * `exact` output gets only the cap, and a `filter` passes lines on in a pipeline. `live` is no rule of its
 * own: it marks forms that may keep running or ask a question, which are never wrapped.
 */
export type Verdict = OutputKind | "exact" | "filter" | "live";

/**
 * Programs, then for each verdict their forms, separated by `|`. A form's words begin the arguments, but a
 * word starting with `-` or `+` may stand anywhere. `test*` also covers `tests`, `test:ci` and `test-unit`.
 * The empty form is any use. `exact` wins; otherwise the longest form does, and then the first.
 */
export type Row = readonly [programs: string, forms: Readonly<Partial<Record<Verdict, string>>>];

const TEST_TASKS = "test*|e2e*|spec*|coverage*|ci|verify|jest|vitest";
const BUILD_TASKS =
  "build*|compile*|check*|lint*|typecheck*|type-check*|types|tsc|eslint|fmt*|format*|clippy|vet|install";

function after(prefix: string, tasks: string): string {
  return tasks.replace(/^|\|/g, (separator) => `${separator}${prefix}`);
}

function tasks(...prefixes: string[]): { test: string; build: string } {
  const forms = (names: string): string => prefixes.map((prefix) => after(prefix, names)).join("|");
  return { test: forms(TEST_TASKS), build: forms(BUILD_TASKS) };
}

const CONTAINER_FORMS = {
  build: "build|pull|push|buildx build|compose build|compose pull",
  log: "logs|container logs|compose logs",
  list: "ps|images|image ls|container ls|compose ps",
  exact: "--format|ps -q|images -q",
  live: "logs -f|container logs -f|compose logs -f",
};

/** By family, which begins the id of each rule. */
export const BUILT_IN_TABLE: Readonly<Record<string, readonly Row[]>> = {
  rust: [
    ["cargo cross", { test: "test|t|nextest run|llvm-cov|tarpaulin|miri test|insta test" }],
    ["cargo cross", { build: "build|b|check|c|clippy|doc|fmt|fix|install|update|fetch|audit|deny" }],
    ["cargo", { list: "tree" }],
    ["rustc rustfmt", { build: "", exact: "--print|--explain" }],
    ["wasm-pack", { build: "build", test: "test" }],
  ],
  go: [
    ["go", { test: "test", build: "build|vet|install|generate|get|mod tidy|mod download" }],
    ["go", { list: "list", exact: "list -f|test -list|test -bench", live: "test -fuzz" }],
    ["gotestsum ginkgo", { test: "" }],
    ["golangci-lint", { build: "run" }],
    ["staticcheck govulncheck revive gosec", { build: "" }],
  ],
  python: [
    ["pytest", { test: "", exact: "--collect-only|--co|--fixtures|--markers", live: "-f" }],
    ["unittest nose2 nosetests tox nox behave", { test: "" }],
    ["tox nox", { exact: "-l|list" }],
    ["manage.py django-admin django hatch", { test: "test" }],
    ["mypy pyright basedpyright flake8 pylint pyflakes pycodestyle bandit sphinx-build", { build: "" }],
    ["pyright basedpyright", { exact: "--outputjson", live: "-w" }],
    ["ruff ty pyrefly", { build: "check|format" }],
    ["black isort", { build: "--check|--check-only" }],
    ["black isort", { diff: "--diff" }],
    ["ruff", { diff: "check --diff|format --diff", exact: "+-" }],
    ["pip pipx", { build: "install|download|wheel", list: "list", exact: "--report" }],
    ["uv", { build: "sync|lock|add|remove|build|pip install|pip sync", list: "tree|pip list" }],
    ["poetry pdm pipenv", { build: "install|add|update|lock|build|sync" }],
    ["conda mamba micromamba", { build: "install|create|update|env create", list: "list", live: "" }],
    ["pre-commit prek lefthook", { build: "run" }],
  ],
  javascript: [
    ["npm", { build: "install|i|ci|add|update|uninstall|audit|rebuild", test: "test|t" }],
    ["pnpm yarn bun", { build: "install|i|add|update|up|remove|audit|ci" }],
    ["npm pnpm yarn", { list: "ls|list|outdated" }],
    ["npm pnpm yarn bun", { live: "-w" }],
    ["bun", { exact: "build" }],
    ["npm", tasks("run ", "run-script ")],
    ["pnpm yarn bun turbo nx lerna", tasks("", "run ")],
    ["nx", { test: "run-many +test|affected +test", build: "run-many +build|affected +build" }],
    ["deno", { test: "test", build: "check|lint|fmt|compile|install" }],
    ["deno", tasks("task ")],
    ["node tsx", { test: "--test" }],
    ["jest vitest mocha ava tap jasmine uvu cucumber-js", { test: "" }],
    ["jest", { exact: "--showConfig" }],
    ["vitest", { exact: "list|bench|init" }],
    ["mocha ava tsc vue-tsc tsgo rollup webpack babel", { live: "-w" }],
    ["playwright", { test: "test", build: "install" }],
    ["cypress", { test: "run" }],
    ["ng react-scripts karma", { test: "test|start +--single-run", build: "build|lint", live: "test" }],
    ["tsc vue-tsc tsgo", { build: "", exact: "--showConfig|--init" }],
    ["eslint oxlint stylelint markdownlint markdownlint-cli2 knip svelte-check", { build: "" }],
    ["eslint", { exact: "--print-config" }],
    ["biome", { build: "check|lint|ci|format" }],
    ["prettier oxfmt", { build: "--check|-c|--write|-w" }],
    ["vite next nuxt astro parcel", { build: "build|lint|check" }],
    ["webpack tsup tsdown", { build: "" }],
    ["rollup rolldown", { build: "-c|--config" }],
    ["esbuild", { build: "--outfile|--outdir" }],
  ],
  native: [
    ["gcc g++ cc c++ clang clang++ gfortran nvcc", { build: "", exact: "-E|-M|-MM|+-|-dumpversion" }],
    ["clang-tidy cppcheck scons configure", { build: "" }],
    ["make", { test: `${after("+", TEST_TASKS)}|+check`, build: `+all|${after("+", BUILD_TASKS)}` }],
    ["make", { build: "+debug|+release|+clean", exact: "-n|-p|--just-print|+run*" }],
    ["cmake", { build: "", exact: "-E|-P|-L|-LA|-LH|-LAH" }],
    ["ninja", { build: "", test: "+test", exact: "-t|-n" }],
    ["ctest", { test: "", exact: "-N|--show-only" }],
    ["meson", { build: "setup|compile|install", test: "test" }],
    ["bazel bazelisk buck2", { build: "build", test: "test|coverage" }],
    ["zig swift", { build: "build", test: "test|build +test", exact: "+run" }],
    ["xcodebuild", { build: "", test: "+test", exact: "-list|-showBuildSettings|-showsdks" }],
    ["swiftlint", { build: "" }],
  ],
  jvm: [
    ["mvn mvnw", { test: "+test|+verify", build: "+compile|+test-compile|+package|+install" }],
    ["gradle gradlew", { test: "+test*|+check", build: "+build|+assemble*|+compile*|+lint*" }],
    ["gradle gradlew", { live: "-t" }],
    ["sbt mill lein ant", { test: "+test*", build: "+compile" }],
    ["javac kotlinc scalac ktlint detekt", { build: "" }],
  ],
  dotnet: [
    ["dotnet", { test: "test", build: "build|restore|publish|pack|format" }],
    ["msbuild", { build: "" }],
  ],
  ruby: [
    ["rspec cucumber", { test: "" }],
    ["rails", { test: "test*" }],
    ["rubocop standardrb", { build: "" }],
    ["bundle gem pod", { build: "install|update" }],
  ],
  php: [
    ["phpunit pest paratest", { test: "" }],
    ["artisan", { test: "test" }],
    ["phpstan psalm phpcs", { build: "" }],
    ["composer", { build: "update|require" }],
    ["composer", tasks("", "run ")],
  ],
  other: [
    ["just task rake", tasks("")],
    ["mise", tasks("run ")],
    ["mix", { test: "test", build: "compile|deps.get|credo|dialyzer" }],
    ["dart flutter", { test: "test", build: "analyze|build|pub get" }],
    ["cabal stack dune rebar3 gleam", { test: "test|runtest|eunit", build: "build|compile" }],
    ["bats prove busted", { test: "" }],
    ["shellcheck hadolint yamllint actionlint tflint luacheck", { build: "" }],
    ["terraform tofu", { build: "init|validate", diff: "plan", live: "plan|init" }],
    ["apt apt-get dnf yum apk brew", { build: "install|add|update|upgrade", live: "" }],
  ],
  vcs: [
    ["git", { diff: "diff|show|range-diff|stash show|log -p|log --patch", search: "grep" }],
    ["git", { log: "log|reflog|shortlog", list: "ls-files|ls-tree|branch|tag|stash list|grep -l" }],
    ["git", { status: "status|checkout|switch|merge|rebase|cherry-pick|pull|push|fetch|clone|commit" }],
    ["git", { live: "-p|--patch|merge|rebase|cherry-pick|pull|push|fetch|clone|commit|tag|branch|shortlog" }],
    ["git", { list: "diff --name-only|diff --name-status|show --name-only|show --name-status" }],
    ["git", { exact: "-z|--numstat|--raw|--binary|--format|--pretty|grep -c" }],
    ["hg jj svn", { diff: "diff|show", log: "log", status: "status|st", exact: "-T|--template" }],
    ["gh", { diff: "pr diff", log: "run view --log|run view --log-failed|run watch", status: "pr checks" }],
    ["gh", { list: "pr list|issue list|run list", exact: "--jq|-q|--template" }],
    ["diff colordiff", { diff: "" }],
  ],
  containers: [
    ["docker podman", CONTAINER_FORMS],

    ["kubectl oc", { log: "logs", list: "get", diff: "diff", exact: "get --raw", live: "logs -f|get -w" }],
    ["journalctl dmesg", { log: "", live: "-f|-w|-W" }],
    ["systemctl", { status: "status", list: "list-units" }],
  ],
  compose: [["docker-compose", { build: "build|pull", log: "logs", list: "ps", live: "logs -f" }]],
  files: [
    ["grep egrep fgrep zgrep rg ag ack", { search: "", list: "-l|--files-with-matches" }],
    ["grep egrep fgrep zgrep", { exact: "-c|-z|-Z|-o|--only-matching|--null-data" }],
    ["rg ag ack", { list: "--files", exact: "-c|-0|-o|--only-matching|--count-matches|--passthru" }],
    ["ls tree du find fd fdfind eza", { list: "" }],
    ["find", { exact: "-exec|-execdir|-ok|-okdir|-printf|-delete" }],
    ["fd fdfind", { exact: "-0|-x|-X|--exec|--exec-batch" }],
    ["tree", { exact: "-J|-X|-H" }],
    ["ls du", { exact: "--zero|-0" }],
    ["cat tee head tail sort uniq", { filter: "" }],
    ["head tail sort uniq", { exact: "-c|-z|--bytes" }],
  ],
};
