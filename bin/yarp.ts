// The launcher. It is built for old Node versions too, so that it can say what it needs.
import { bundleName, PER_CALL_COMMANDS } from "./per-call-commands.ts";

interface Bundle {
  main(argv: string[]): Promise<number | "help">;
}

const EXIT_UNAVAILABLE = 69;

function unmetNeed(): string | undefined {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 22 || (major === 22 && minor < 19)) {
    return `needs Node 22.19 or newer, but ${process.execPath} is Node ${process.versions.node}`;
  }
  if (process.platform === "linux" || process.platform === "darwin") return undefined;
  return `runs on Linux and macOS only, not on ${process.platform}`;
}

function cacheCompiledCode(): void {
  // Node's default is the shared temporary folder, where another user could plant code.
  const { XDG_CACHE_HOME, HOME } = process.env;
  const cache = XDG_CACHE_HOME || (HOME && `${HOME}/.cache`);
  if (cache?.startsWith("/")) process.getBuiltinModule("node:module").enableCompileCache(`${cache}/yarp`);
}

function load(file: string): Bundle {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.filename);
  return require(`../${file}`) as Bundle;
}

async function launch(argv: string[]): Promise<number | "help"> {
  cacheCompiledCode();
  const name = PER_CALL_COMMANDS.find((command) => command.split(" ").every((word, at) => word === argv[at]));
  if (name === undefined) return load("cli.cjs").main(argv);
  const words = name.split(" ");
  const exit = await load(bundleName(name)).main(argv.slice(words.length));
  return exit === "help" ? load("cli.cjs").main(["help", ...words]) : exit;
}

const need = unmetNeed();
if (need === undefined) {
  void launch(process.argv.slice(2)).then((exit) => (process.exitCode = exit));
} else {
  console.error(`yarp: ${need}`);
  process.exitCode = EXIT_UNAVAILABLE;
}
