// The launcher. It is built for old Node versions too, so that it can say what it needs.
import { loadBundle, requireBundle } from "./load-bundle.ts";
import { bundleName, PER_CALL_COMMANDS } from "./per-call-commands.ts";

const EXIT_UNAVAILABLE = 69;

function unmetNeed(): string | undefined {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 22 || (major === 22 && minor < 19)) {
    return `needs Node 22.19 or newer, but ${process.execPath} is Node ${process.versions.node}`;
  }
  if (process.platform === "linux" || process.platform === "darwin") return undefined;
  return `runs on Linux and macOS only, not on ${process.platform}`;
}

async function launch(argv: string[]): Promise<number | "help"> {
  const name = PER_CALL_COMMANDS.find((command) => command.split(" ").every((word, at) => word === argv[at]));
  if (name === undefined) return requireBundle("cli.cjs").main(argv);
  const words = name.split(" ");
  const exit = await loadBundle(bundleName(name)).main(argv.slice(words.length));
  return exit === "help" ? requireBundle("cli.cjs").main(["help", ...words]) : exit;
}

const need = unmetNeed();
if (need === undefined) {
  void launch(process.argv.slice(2)).then((exit) => (process.exitCode = exit));
} else {
  console.error(`yarp: ${need}`);
  process.exitCode = EXIT_UNAVAILABLE;
}
