// Builds dist/: the launcher, one bundle per per-call command, the oclif bundle and the in-process hooks.
import "./compile-validators.ts";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type BuildOptions, type OutputOptions } from "rolldown";
import { bundleName, PER_CALL_COMMANDS } from "../bin/per-call-commands.ts";
import { SMALL_NURSERY } from "../src/adapters/socket/activation.ts";

const root = join(import.meta.dirname, "..");
// A line that is shaken out of a bundle would count as covered.
const isForCoverage = process.argv.includes("--for-coverage");
const dist = join(root, "dist");
const sourceOf = (path: string): string => JSON.stringify(join(root, path));
const commandFile = (name: string): string => sourceOf(`src/commands/${name.replace(" ", "/")}.ts`);

const commandNames = readdirSync(join(root, "src/commands"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts") && !file.startsWith("support/"))
  .map((file) => file.slice(0, -".ts".length).replace("/", " "))
  .toSorted();

// One character outside ASCII would double the memory of the whole source, and the time to load it.
const PER_CALL_OUTPUT: OutputOptions = {
  format: "cjs",
  comments: { legal: true, annotation: false, jsdoc: false },
  minify: !isForCoverage && {
    compress: false,
    mangle: false,
    codegen: { removeWhitespace: false, asciiOnly: true },
  },
};

function perCallEntry(name: string): string {
  return `import command from ${commandFile(name)};
    import { execute } from ${sourceOf("src/commands/support/execute.ts")};
    export const main = (argv) => execute(${JSON.stringify(name)}, command, argv);`;
}

function oclifEntry(): string {
  const members = commandNames.map(
    (name, at) => `"${name.replace(" ", ":")}": oclifCommand("${name}", c${at})`,
  );
  return `${commandNames.map((name, at) => `import c${at} from ${commandFile(name)};`).join("\n")}
    import { helpCommands, oclifCommand } from ${sourceOf("bin/oclif.ts")};
    export { main } from ${sourceOf("bin/oclif.ts")};
    export const COMMANDS = { ...helpCommands, ${members.join(", ")} };`;
}

function bundle(
  file: string,
  entry: string,
  output: OutputOptions,
  options: BuildOptions = {},
): Promise<unknown> {
  const entryId = "\0entry";
  return build({
    input: entryId,
    cwd: root,
    platform: "node",
    external: ["typescript"],
    // Code shared with a lazy part stays in the entry, so that a start reads one file.
    preserveEntrySignatures: "allow-extension",
    // What one bundle loads on demand, another may need from the start.
    checks: { ineffectiveDynamicImport: false },
    resolve: { mainFields: ["module", "main"] },
    // Only the polyfill is imported for its effect, so what a bundle does not use can go.
    treeshake: !isForCoverage && {
      moduleSideEffects: (id) => id.includes("reflect-metadata") || id.includes("/bin/yarp.ts"),
    },
    plugins: [
      {
        name: "entry",
        resolveId: (id) => (id === entryId ? id : null),
        load: (id) => (id === entryId ? entry : null),
      },
    ],
    output: {
      dir: dist,
      entryFileNames: file,
      chunkFileNames: `part-[hash]-${file}`,
      sourcemap: true,
      ...output,
    },
    ...options,
  });
}

function programBundle(file: string, source: string): Promise<unknown> {
  return bundle(file, `import { main } from ${sourceOf(source)}; void main();`, { format: "cjs" });
}

function hookBundle(
  file: string,
  name: string,
  source: string,
  output: OutputOptions = {},
): Promise<unknown> {
  // A host may take every export for a hook of its own.
  const options = { preserveEntrySignatures: "strict" } as const;
  return bundle(file, `export { ${name} } from ${sourceOf(source)};`, { format: "esm", ...output }, options);
}

function compileAhead(commands: readonly string[], nodeFlags: readonly string[] = []): void {
  const isPart = (file: string): boolean => commands.some((name) => file.endsWith(bundleName(name)));
  const files = readdirSync(dist)
    .filter(isPart)
    .map((file) => join(dist, file));
  const { NODE_OPTIONS: _, NODE_V8_COVERAGE: __, ...env } = process.env;
  execFileSync(process.execPath, [...nodeFlags, join(root, "scripts/compile-ahead.ts"), ...files], { env });
}

rmSync(dist, { recursive: true, force: true });
await Promise.all([
  bundle(
    "bin/yarp",
    `import ${sourceOf("bin/yarp.ts")};`,
    {
      format: "cjs",
      banner: "#!/usr/bin/env node",
      sourcemap: false,
      // An old Node knows no `node:` prefix.
      paths: (id) => id.replace(/^node:/, ""),
    },
    { transform: { target: "es2017" } },
  ),
  bundle("cli.cjs", oclifEntry(), { format: "cjs" }),
  ...PER_CALL_COMMANDS.map((name) => bundle(bundleName(name), perCallEntry(name), PER_CALL_OUTPUT)),
  programBundle("preparing-child.cjs", "src/adapters/process/preparing-child.ts"),
  programBundle("read-ahead.cjs", "src/adapters/sqlite/read-ahead-thread.ts"),
  hookBundle("pi.js", "default", "hooks/pi/index.ts"),
  hookBundle("opencode.js", "default", "hooks/opencode/index.ts"),
  hookBundle("claude-code-mod.js", "register", "hooks/claude-code/mod.ts", { sourcemap: false }),
]);

// CommonJS starts faster than a module, and the launcher has no extension to say which it is.
writeFileSync(join(dist, "bin/package.json"), '{ "type": "commonjs" }\n');
mkdirSync(join(dist, "shell"));
copyFileSync(join(root, "bin/agent-shell.sh"), join(dist, "shell/yarp"));
for (const executable of ["bin/yarp", "shell/yarp"]) chmodSync(join(dist, executable), 0o755);

compileAhead(PER_CALL_COMMANDS.filter((name) => name !== "archive broker"));
compileAhead(["archive broker"], [SMALL_NURSERY]);
