import { config, environment, ruleLoader, terminal, transcripts } from "../container.ts";
import { textOf } from "../domain/capture/tool-call.ts";
import { YarpError } from "../domain/errors.ts";
import { replayCall } from "../domain/replay/replay-call.ts";
import { Savings } from "../domain/replay/savings.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { complain, EXIT_CODES } from "./support/execute.ts";
import { screenOf } from "./support/history/table.ts";
import { savingsJson, savingsText } from "./support/replay-report.ts";

/** More bad lines than this mean the wrong kind of file. */
const MAX_BAD_LINES = 10;

export default defineCommand({
  summary: "Show what YARP would have done to past sessions.",
  description:
    "Reads Pi, Claude Code and Codex transcripts, and JSON Lines of {tool, command, input, output, exitCode, " +
    "isError}, under your configuration. A FILE of - is standard input. Nothing is run and nothing is archived.",
  usage: ["[--json | --jsonl] FILE..."],
  examples: [
    "yarp replay ~/.pi/agent/sessions/*/*.jsonl",
    "yarp replay --json ~/.claude/projects/*/*.jsonl",
    "yarp archive export | yarp replay --jsonl -",
  ],
  flags: {
    json: { type: "boolean", description: "Print the savings as JSON." },
    jsonl: {
      type: "boolean",
      description: 'Print what the model would see, as one {"text": ...} line per call.',
    },
  },
  operands: [1, Infinity],
  async run({ flags, operands }, services) {
    if (flags.json && flags.jsonl) throw usageError("--json and --jsonl exclude each other");
    const { stdout } = services.get(terminal);
    const settings = services.get(config);
    const rules = services.get(ruleLoader)({ packs: settings.rules.packs });
    if (rules.refusal !== undefined) throw new YarpError("config", rules.refusal);
    const policy = { config: settings, rules, home: services.get(environment).variables.HOME };
    const savings = new Savings();
    let badLines = 0;
    for (const file of operands) {
      for await (const call of services.get(transcripts).read(file)) {
        if ("fault" in call) {
          // With a line left out, the later ones of --jsonl would belong to the wrong calls.
          if (flags.jsonl || ++badLines >= MAX_BAD_LINES) throw new YarpError("data", call.fault);
          complain(services, call.fault);
          continue;
        }
        const shortened = replayCall(call, policy);
        if (flags.jsonl)
          stdout.write(`${JSON.stringify({ text: shortened ?? textOf(call.output.content) })}\n`);
        else savings.add(call, shortened);
      }
    }
    if (flags.json) stdout.write(savingsJson(savings.report()));
    else if (!flags.jsonl) stdout.write(savingsText(savings.report(), screenOf(services)));
    return badLines > 0 ? EXIT_CODES.data : 0;
  },
});
