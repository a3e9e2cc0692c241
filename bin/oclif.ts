import { Command as OclifCommand, Config, Flags as OclifFlags, Errors, run } from "@oclif/core";
import type { Command, Flag } from "../src/commands/support/command.ts";
import { complain, execute, EXIT_CODES } from "../src/commands/support/execute.ts";
import { createContainer, installation, terminal } from "../src/container.ts";
import { codeOf, messageOf } from "../src/domain/errors.ts";

export { commands as helpCommands } from "@oclif/plugin-help";

const TOPICS = {
  archive: { description: "Check, export, prune and feed the archive." },
  config: { description: "Show and change the configuration." },
  rules: { description: "Write, compile and explain rule packs." },
};

function oclifFlag({ type, description, short, valueName }: Flag): (typeof OclifCommand.flags)[string] {
  const shared = { description, char: short as OclifCommand.Flag.Any["char"] };
  return type === "boolean"
    ? OclifFlags.boolean(shared)
    : OclifFlags.string({ ...shared, helpValue: valueName });
}

/** The oclif face of a declared command. */
export function oclifCommand(name: string, command: Command): OclifCommand.Class {
  return class extends OclifCommand {
    static override strict = false;
    static override summary = command.summary;
    static override description = command.description;
    static override usage = command.usage.map((form) => `${name} ${form}`.trim());
    static override examples = [...command.examples];
    static override flags = Object.fromEntries(
      Object.entries(command.flags).map(([key, flag]) => [key, oclifFlag(flag)]),
    );

    async run(): Promise<unknown> {
      this.parsed = true;
      const exit = await execute(name, command, this.argv);
      return exit === "help" ? this.config.runCommand("help", name.split(" ")) : exit;
    }
  };
}

/** Spellings that YARP 0.2.1 takes in the place of a command. */
function withCommand(argv: readonly string[]): string[] {
  return argv[0] === "--skill" ? ["skill", ...argv.slice(1)] : [...argv];
}

export async function main(argv: readonly string[]): Promise<number> {
  const services = createContainer();
  const { root, version } = services.get(installation);
  process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : EXIT_CODES.io));
  try {
    if (argv[0] === "--version" || argv[0] === "-V") {
      services.get(terminal).stdout.write(`yarp ${version}\n`);
      return 0;
    }
    const oclif = {
      bin: "yarp",
      description: "Archives every tool call of a coding agent and shows the model the part that matters.",
      commands: { strategy: "explicit", target: "./dist/cli.cjs", identifier: "COMMANDS" } as const,
      additionalHelpFlags: ["-h"],
      topicSeparator: " " as const,
      topics: TOPICS,
    };
    const exit = await run(
      withCommand(argv),
      await Config.load({
        root,
        userPlugins: false,
        devPlugins: false,
        pjson: { name: "yarp", version, oclif },
      }),
    );
    return typeof exit === "number" ? exit : 0;
  } catch (error) {
    if (!(error instanceof Errors.CLIError)) throw error;
    complain(services, `${messageOf(error).replaceAll(":", " ")}; see 'yarp --help'`);
    return EXIT_CODES.usage;
  }
}
