import assert from "node:assert/strict";
import { test } from "node:test";
import { commandLabel } from "../../src/domain/shell/label.ts";
import { outcomeOf, planArgv } from "../../src/domain/shell/plan.ts";
import { MAX_COMMAND_CHARS } from "../../src/domain/shell/syntax.ts";
import { brief, DEFAULT_POLICY, plan } from "./support.ts";

/** `cases` gives, for each treatment, the commands that must get it. */
function expectPlans(cases, policy = {}) {
  const commands = Object.values(cases).flat();
  assert.deepEqual(
    Object.fromEntries(commands.map((command) => [command, brief(plan(command, policy))])),
    Object.fromEntries(
      Object.entries(cases).flatMap(([wanted, list]) => list.map((command) => [command, wanted])),
    ),
  );
}

test("the common tools of each ecosystem are known", () => {
  expectPlans({
    test: [
      "cargo test --workspace",
      "cargo +nightly nextest run",
      "go test -count=1 ./...",
      "pytest -rf",
      "jest",
      "vitest run",
      "node --import tsx --test",
      "bun test",
      "deno test -A",
      "playwright test",
      "ctest --test-dir build",
      "rspec",
      "mvn -q clean test",
      "./gradlew :app:testDebugUnitTest",
      "dotnet test",
      "swift test",
      "mix test",
      "zig build test",
      "bazel test //...",
      "make -j 4 clean test",
      "make check",
      "phpunit",
      "flutter test",
    ],
    build: [
      "cargo clippy -- -D warnings",
      "go vet ./...",
      "tsc --noEmit",
      "eslint .",
      "ruff check .",
      "mypy src",
      "make",
      "make -C build -j4",
      "make CC=clang",
      "cmake --build build",
      "gcc-13 -DDEBUG -MMD -c a.c",
      "npm ci",
      "pip3 install -e .",
      "uv sync",
      "mvn package",
      "docker compose -f a.yml build",
      "golangci-lint run",
    ],
    diff: ["git diff", "git -C app --no-pager show HEAD", "git log -p", "diff -u a b", "gh pr diff 3"],
    search: ["rg -n foo src", "grep -rniE 'a|b' .", "git grep foo"],
    list: ["ls -la *.ts", "find . -name '*.js'", "rg --files", "grep -rl foo .", "git diff --name-only"],
    status: ["git status -sb", "git merge topic"],
    log: ["git log --oneline", "docker logs api", "kubectl -n prod logs api", "gh run view 1 --log-failed"],
  });
});

test("launchers, paths and shells are seen through", () => {
  expectPlans({
    test: [
      "FOO=1 BAR='a b' pytest",
      "env -u CI FOO=1 pytest",
      "timeout -k 5 60 go test ./...",
      "time cargo test",
      "npx -y vitest@3 run",
      "uv run --with pytest-xdist pytest",
      "uv run python -m pytest",
      "python3.12 -W error -m unittest",
      "pnpm exec jest",
      "yarn jest",
      "poetry run coverage run -m pytest",
      "bundle exec rspec",
      ".venv/bin/pytest",
      "./node_modules/.bin/jest",
      "/usr/bin/make test",
      "bash -lc 'cd app && cargo test'",
      `sh -c "bash -c 'pytest'"`,
      "python manage.py test",
      "php artisan test",
      "docker compose exec -T api pytest",
      "mise exec node@22 -- jest",
      "script -qec 'cargo test' /dev/null",
    ],
    build: ["npx @biomejs/biome check ."],
    cap: [
      "./find .",
      "scripts/diff a b",
      "command -v pytest",
      "python app.py",
      "node app.js --test",
      "bash -xc pytest",
      "constructor",
      "npx toString",
    ],
    "cap(test)": ["./scripts/check.sh", "bash run-tests.sh"],
  });
});

test("a package script or task is known by its name", () => {
  expectPlans({
    test: [
      "npm test -- --verbose",
      "npm run -s test:unit",
      "pnpm --filter web test",
      "yarn workspace web e2e",
      "just test-all",
      "mise run test:ci",
    ],
    build: ["npm run build", "bun run typecheck", "pnpm lint:fix", "deno task check"],
    cap: [
      "npm run dev",
      "npm run testimonials",
      "make deploy",
      "make build run",
      "make -C build run",
      "bun build a.ts",
      "just",
    ],
  });
});

test("exact and machine-readable forms get only the cap", () => {
  expectPlans({
    cap: [
      "go test -json ./...",
      "GOFLAGS=-json go test",
      "env GOFLAGS=-json go test",
      "cargo build --message-format=json",
      "jest --json",
      "eslint -f json .",
      "vitest run --reporter junit",
      "ruff check --output-format sarif",
      "kubectl get pods -o yaml",
      "git status --porcelain=v2",
      "git diff -z",
      "git diff --numstat",
      "git log --format=%H",
      "grep -rc foo .",
      "rg --count foo",
      "find . -print0",
      "pytest --collect-only",
      "pytest -h",
      "cargo test --help",
      "cargo test -- --list",
      "gcc -E a.c",
      "make -n",
      "cargo test | wc -l",
      "git diff | jq -R .",
      "ls | sort | uniq -c",
    ],
    "cap(test)": ["export GOFLAGS=-json && go test"],
    test: ["pytest --junitxml=out.xml", "pytest tests/test_json.py -k json"],
    build: ["gcc -o out.json a.c"],
  });
});

test("a list is summarised only if every part that prints is known", () => {
  expectPlans({
    test: [
      "cd app && cargo test 2>&1",
      "cd app || exit 1; export A=1; pytest",
      "source .venv/bin/activate && pytest",
      "# why (and how)\npytest",
      "(cd app && pytest) 2>&1",
      "set -euo pipefail; pytest",
      "cargo build >/dev/null 2>&1 && cargo test",
      "pytest 2>/dev/null",
      "pytest || true",
    ],
    "build+test": ["npm run build && npm test"],
    "status+diff": ["git add -A && git status; git diff --cached"],
    "cap(test)": [
      "pytest; echo done",
      "pytest && ./deploy",
      "cat a && pytest",
      "set -x; pytest",
      "source setup.sh; pytest",
      "rm -v a; pytest",
      "pytest > log",
    ],
    cap: ["cd app", "", "pytest &> log"],
  });
});

test("a pipe that only trims keeps the summary; one that filters gave what was asked for", () => {
  expectPlans({
    test: ["pytest 2>&1 | tail -200", "pytest | head -n 50", "pytest |& tee log | cat"],
    list: ["find . | sort | uniq"],
    "cap(test)": [
      "pytest | grep FAILED",
      "pytest | sed 's/a/b/' | tail",
      "pytest | tail -n 5 other.txt",
      "pytest | tail -c 100",
    ],
    "cap(search)": ["find . | xargs -n 5 grep foo"],
    cap: ["pytest | cat notes.txt", "pytest | python report.py", "pytest | (read a; cat)"],
  });
});

test("anything uncertain gets only the cap, with hints", () => {
  expectPlans({
    "cap(test)": [
      "pytest $ARGS",
      'pytest "${FILE}"',
      "pytest $(cat list)",
      "pytest `cat list`",
      "pytest {a,b}",
      "for a in 1 2; do pytest; done",
      "pytest &",
      "! pytest",
      "pytest <<EOF\na\nEOF",
      "pytest 'unclosed",
      "pytest ; ;",
      "pytest > 2>&1",
    ],
    cap: [
      "$RUNNER test",
      "coproc ".repeat(9000),
      `pytest ${"a ".repeat(MAX_COMMAND_CHARS)}`,
      `${"( ".repeat(5000)}pytest${" )".repeat(5000)}`,
    ],
  });
});

test("lines of files and nothing else are a file view, with the first line where it is provable", () => {
  expectPlans({
    "view a.ts:1": [
      "cat a.ts",
      "cat -n a.ts",
      "head -30 a.ts",
      "nl -b a a.ts",
      "cd src && cat 'a.ts' 2>/dev/null",
      "git show HEAD@{1}:a.ts",
      "git show :a.ts",
      "cat a.ts | head",
    ],
    "view a.ts:40": [
      "sed -n '40,80p' a.ts",
      "sed -n -e '40,$p' a.ts",
      "tail -n +40 a.ts",
      "tail -n+40 a.ts | head -5",
      "nl -ba a.ts | sed -n '40,+9p'",
      "awk 'NR>=40 && NR<=50' a.ts",
      "awk 'NR>39' a.ts",
      "git show main:a.ts | sed -n 40,50p",
      "sed -n 31,99p a.ts | tail -n +10",
      "bash -lc 'sed -n 40p a.ts'",
    ],
    "view a.ts:?": ["tail -50 a.ts", "head -80 a.ts | tail -20", "cd src; cat a.ts"],
    "view a, b:?": [
      "cat a b",
      "cat a; cat b",
      "sed -n 1,9p a && sed -n 20,29p a && head b",
      "cat a b | tail -n +4",
    ],
    "view *.ts:?": ["cat *.ts"],
    "view $FILES:?": ["cat $FILES"],
    "view $DIR/a.ts:1": ['cat "$DIR/a.ts"'],
    cap: [
      "cat -s a",
      "head -c 100 a",
      "tail -f a",
      "sed 40p a",
      "sed -n '1,5p;9,12p' a",
      "sed -i -n 1p a",
      "cat a | sort",
      "cat a | grep b",
      "cat a; whoami",
      "cat a > b",
      "cat -",
    ],
    diff: ["git show HEAD -- a.ts", "git show ':/fix a bug'"],
  });
});

test("only a direct yarp search or read is recovery", () => {
  const direct = [
    "yarp search yr_1 '^777$'",
    'yarp search yr_1 "a|b$" -C3',
    " yarp read yr_1 stdout 1:9\n",
    "yarp search yr_1 -e --help",
    "yarp search yr_1 -- -h",
    "yarp search yr_1 a.*",
  ];
  const indirect = [
    "yarp read yr_1 1:9 | cat",
    "yarp read yr_1 1:9 > a",
    "yarp read yr_1 1:9 2>&1",
    "cd a && yarp read yr_1 1:9",
    "yarp read yr_1 1:9; cat big",
    "A=1 yarp read yr_1 1:9",
    "env yarp read yr_1 1:9",
    "time yarp read yr_1 1:9",
    "bash -c 'yarp read yr_1 1:9'",
    "(yarp read yr_1 1:9)",
    "./yarp read yr_1 1:9",
    "yarp search yr_1 $(cat big)",
    'yarp search yr_1 "$A"',
    "yarp search yr_1 a &",
    "yarp search --help",
    "yarp show yr_1",
    "yarp read yr_1 1:9\ncat big",
  ];
  expectPlans({ recovery: direct, cap: indirect });
  expectPlans(
    { recovery: direct },
    { pruning: { enabled: false, exclude: ["yarp"] }, rules: { packs: [], refusal: "damaged" } },
  );
  assert.equal(brief(planArgv(["yarp", "read", "yr_1", "1:9"], DEFAULT_POLICY)), "cap");
});

test("an exit code beats an error flag, and one that a pipe hides proves nothing", () => {
  assert.equal(outcomeOf(plan("pytest"), { exitCode: 0, isError: true }), "success");
  assert.equal(outcomeOf(plan("cd a && pytest"), { exitCode: 1, isError: false }), "failure");
  assert.equal(outcomeOf(plan("pytest"), { exitCode: null, isError: true }), "failure");
  assert.equal(outcomeOf(plan("set -o pipefail; pytest | tail"), { isError: false }), "success");
  for (const command of [
    "pytest | tail",
    "pytest || true",
    "pytest; ls",
    "pytest > a; cat a",
    "bash -c 'pytest | cat'",
    "set -o pipefail; sh -c 'pytest | cat'",
  ]) {
    assert.equal(outcomeOf(plan(command), { exitCode: 0, isError: false }), "unknown", command);
  }
});

test("pruning.enabled and pruning.exclude switch summaries off and leave the cap", () => {
  expectPlans(
    { "cap(test)": ["pytest"], "view a:1": ["cat a"] },
    { pruning: { enabled: false, exclude: [] } },
  );
  expectPlans(
    {
      "cap(test)": [
        "cargo test",
        "cd a && timeout 9 cargo +nightly test | tail",
        "uv run .venv/bin/pytest",
        "bash -c pytest",
        "npm run test:e2e",
      ],
      "cap(build+test)": ["cargo build && cargo test"],
      build: ["cargo build"],
      search: ["rg pytest"],
      test: ["npm test"],
    },
    { pruning: { enabled: true, exclude: ["cargo test", "pytest", "npm run test:*", ""] } },
  );
});

test("arguments given without a shell are never read as shell", () => {
  assert.equal(brief(planArgv(["pytest", "-k", "$a | b > c"], DEFAULT_POLICY)), "test");
  assert.equal(planArgv(["sh", "-c", "pytest | tail"], DEFAULT_POLICY).exitProvesOutcome, false);
  assert.equal(brief(planArgv([], DEFAULT_POLICY)), "cap");
});

test("a label names the program that does the work, and none of its operands", () => {
  const labels = {
    "cd app && RUST_LOG=1 cargo +nightly test parser 2>&1 | tail": "cargo test",
    "uv run .venv/bin/pytest tests/a.py": "pytest",
    "bash -lc 'npm run test:unit -- -u'": "npm run test:unit",
    "echo ---; git -C app diff main": "git diff",
    "for f in *; do grep secret $f; done": "grep",
    "make -j4": "make",
    "./deploy.sh production": "deploy.sh",
    "cd app": "cd",
    "": "(shell)",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(labels).map((text) => [text, commandLabel(text)])), labels);
});
