import {
  account,
  archiveWriter,
  clock,
  config,
  environment,
  launcher,
  type Services,
  spools,
  terminal,
} from "../container.ts";
import type { Config } from "../domain/config/config.ts";
import { messageOf } from "../domain/errors.ts";
import { joinedCall, ownCall } from "../domain/run/call-record.ts";
import { runArchived, type RunReport, runUntouched } from "../domain/run/run-command.ts";
import { quoteWords } from "../domain/shell/quote.ts";
import { defineCommand, type FlagValues } from "./support/command.ts";
import { complain } from "./support/execute.ts";
import { ARCHIVE_CALL_FLAGS, archiveCallOf, RUN_RULE_FLAGS } from "./support/wrapper-flags.ts";
import type { Planned } from "./support/run-planning.ts";

const FLAGS = { ...RUN_RULE_FLAGS, ...ARCHIVE_CALL_FLAGS };

const planning = (): Promise<typeof import("./support/run-planning.ts")> =>
  import("./support/run-planning.ts");

export default defineCommand({
  summary: "Run a command, archive its output, and print the part that matters.",
  description:
    "The command runs once, with no shell and with your standard input, and its exit code is returned. Its output " +
    "is held until it ends. Output that is not shortened is exact. With the --archive-* flags, the output joins " +
    "a call that a hook has begun.",
  usage: ["[FLAGS] -- PROGRAM [ARGUMENT...]"],
  examples: ["yarp run -- cargo test", "yarp run -- sh -c 'make && make check'"],
  flags: FLAGS,
  operands: [1, Infinity],
  flagsFirst: true,
  async run({ flags, operands }, services) {
    const { exit, warning } = await run(operands, flags, services);
    for (const message of [exit.startFailure, warning])
      if (message !== undefined) complain(services, message);
    return exit.code;
  },
});

async function run(
  argv: readonly string[],
  flags: FlagValues<typeof FLAGS>,
  services: Services,
): Promise<RunReport> {
  const joins = archiveCallOf(flags);
  let settings: Config;
  let workingDirectory: string;
  try {
    settings = services.get(config);
    workingDirectory = services.get(environment).workingDirectory;
  } catch (error) {
    // What the user excludes is unknown now, so nothing may be stored.
    return runUntouched(argv, services.get(launcher), messageOf(error));
  }
  const command = quoteWords(argv);
  const { enabled, exclude } = settings.archive;
  const home = services.get(environment).variables.HOME;
  if (
    !enabled ||
    (exclude.length > 0 &&
      (await planning()).isExcluded({ input: { command }, workingDirectory }, exclude, home))
  ) {
    return runUntouched(argv, services.get(launcher));
  }

  const plan = async (): Promise<Planned> =>
    (await planning()).planShortening(argv, flags, settings, services);
  // Only built-in rules can wait for output: faults in flags and packs are reported whatever is printed.
  const hasOwnRules =
    settings.rules.packs.length > 0 || Object.keys(RUN_RULE_FLAGS).some((flag) => flag in flags);
  const planned = hasOwnRules ? await plan() : undefined;
  const shortener = planned ? planned.shortener : async () => (await plan()).shortener;
  const ports = {
    writer: services.get(archiveWriter),
    clock: services.get(clock),
    launcher: services.get(launcher),
    spools: services.get(spools),
    terminal: services.get(terminal),
  };
  const record = joins
    ? joinedCall(
        {
          session: { agent: joins.agent, account: joins.account, sourceSessionId: joins.session },
          sourceCallId: joins.call,
        },
        async (key) => (await import("./support/joined-call.ts")).refOf(key, services),
      )
    : ownCall({ command, account: services.get(account), workingDirectory }, ports);
  try {
    const report = await runArchived({ argv, config: settings, record, shortener }, ports);
    return { ...report, warning: report.warning ?? planned?.disagreement };
  } finally {
    await ports.writer.close();
  }
}
