import assert from "node:assert/strict";
import { test } from "node:test";
import { isExcluded } from "../../src/domain/shell/exclusion.ts";

const HOME = "/home/dev";

function expectExclusion(patterns, { excluded = [], stored = [] }, workingDirectory = "/home/dev/app") {
  const judge = (input) =>
    isExcluded(
      { input: typeof input === "string" ? { command: input } : input, workingDirectory },
      patterns,
      HOME,
    );
  assert.deepEqual(
    excluded.filter((input) => !judge(input)),
    [],
    "these would be stored",
  );
  assert.deepEqual(stored.filter(judge), [], "these would be excluded");
}

test("a path is excluded in each spelling that a host resolves to it", () => {
  const spellings = ["@Bo's café/a", "Bo\u2019s\u00a0cafe\u0301/a", "file:///x/Bo's%20caf%C3%A9/a"];
  expectExclusion(["Bo's café"], {
    excluded: spellings.map((path) => ({ path })),
    stored: [{ path: "file:///x/Bo%zz%ff/a" }],
  });
});

test("field report: an excluded command is found wherever it stands", () => {
  expectExclusion(["psql", "sqlcmd"], {
    excluded: [
      "psql -c 'select 1'",
      "SQLCMD -P x",
      "cd db && PGPASSWORD=x psql",
      "cat q.sql|psql",
      "a=$(psql -At)",
      'echo "`psql`"',
      "diff <(psql a) b",
      "sudo -u postgres psql",
      "env A=1 /usr/lib/postgresql/16/bin/psql",
      `bash -lc "sh -c 'psql x'"`,
      "ssh db 'psql -l'",
      "docker exec db psql",
      "find . -exec psql -f {} +",
      "for a in 1; do psql; done",
      "p\\sql",
      `"ps"'ql' x`,
      "$'\\x70sql'",
      "ps\\\nql",
      "bash <<EOF\npsql\nEOF",
      "${CLIENT:-psql} x",
      "psql 'unclosed",
      ") psql ((",
      `${"a ".repeat(100_000)}; psql`,
      `${"$(".repeat(500)}psql`,
      { cmd: "psql" },
      { command: ["bash", "-lc", "psql x"] },
      { code: 'await tools.bash({command:"ls\\npsql x"})' },
      { chars: "psql\n" },
    ],
    stored: [
      "psqlodbc-setup",
      "cat psql.md",
      "ls src/*",
      "echo $A",
      { path: "notes.md", content: "use psql" },
      { command: "ls", description: "before psql" },
      {},
      null,
    ],
  });
});

test("a command's further words must follow it in order", () => {
  expectExclusion(["kubectl get secret*", "./deploy.sh --token", "/usr/bin/pass"], {
    excluded: [
      "kubectl -n prod get secrets db",
      "kubectl -l 'a;b' get secret",
      "kubectl get \\\n secret/db",
      "bash deploy.sh --token=abc",
      "pass show",
      { argv: ["kubectl", "get", "secret"] },
    ],
    stored: ["kubectl get pods", "kubectl get pods; echo secret", "./deploy.sh"],
  });
});

test("a name is found at any depth, in a tool's input or a command's words", () => {
  expectExclusion([".env", "*.{pem,key}", "config/prod/", "My Notes", "id_[re]sa"], {
    excluded: [
      { path: ".env" },
      { path: "@api/.env" },
      { file_path: "/srv/a/.ENV" },
      { filePath: "tls/a.pem" },
      { edits: [{ path: "a.key" }] },
      { glob: "**/*.pem" },
      { path: "config/./x/../prod/db.yml" },
      { path: "My Notes/a.md" },
      { input: "*** Update File: api/.env\n+A=1" },
      "cat .env",
      "echo A >>.env",
      "app --env-file=.env",
      "git show HEAD:.env",
      "curl -d @.env x",
      "grep -f.env x",
      "cat .e*",
      "cat .en[v]",
      "cat .{env,x}",
      "bash -c 'cat .e?v'",
      "cat tls/*",
      "cat My\\ Notes/a",
      "cd config && cat prod/db.yml",
      "cat id_rsa",
      `python -c "open('.env')"`,
    ],
    stored: [
      { path: ".env.example" },
      { path: "src/env.ts" },
      { path: "config/dev/db.yml" },
      "cat a.ts",
      "rg 'a.*'",
      "cat src/a*.ts",
    ],
  });
});

test("an anchored path is found however it is spelled", () => {
  expectExclusion(["~/.ssh/**", "/etc/**/shadow", "$HOME/work/client"], {
    excluded: [
      { path: "~/.ssh/id" },
      { path: "../.ssh/id" },
      { path: "/home/dev//.ssh" },
      { path: "/etc/shadow" },
      { url: "file:///etc/a/b/shadow" },
      "ls ~/.ssh",
      'cat "$HOME"/.ssh/id',
      "cat ${HOME}/.ssh/id",
      "cat ~dev/.ssh/id",
      "cat ~/.s*/id",
      "cat ~/*/client/a",
      "cd ~ && cat .ssh/id",
      "cd; cd work; ls client",
      "git -C ~/work log client",
      "D=~; cat $D/.ssh/id",
      'cat "$(dirname "$PWD")/.ssh/id"',
      { cmd: "cat .ssh/id", workdir: "/home/dev" },
    ],
    stored: [
      { path: ".ssh/id" },
      { path: "~/.sshd/a" },
      { path: "~/work/clients" },
      "ls ~",
      "cd src && ls",
      "cat ~/*/id",
    ],
  });
});

test("a call that runs inside an excluded folder is excluded", () => {
  expectExclusion(["~/work/client"], { excluded: ["ls", {}] }, "/home/dev/work/client/api");
  expectExclusion(["~/work/client"], { excluded: ["cat client/a"], stored: ["ls"] }, null);
});

test("with no pattern, or only blank ones, nothing is excluded", () => {
  for (const patterns of [[], ["", " "]]) expectExclusion(patterns, { stored: ["psql", ""] });
});

test("a pattern with ~ still holds when the home is not known", () => {
  assert.ok(isExcluded({ input: { path: "/Users/a/.ssh/id" } }, ["~/.ssh"], undefined));
});
