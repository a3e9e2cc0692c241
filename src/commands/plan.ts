import { terminal } from "../container.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { planned, PLANNING_FLAGS } from "./support/planning.ts";

export default defineCommand({
  summary: "Say how an adapter should run a shell command and treat its result.",
  description:
    "Prints one line of JSON. The command is read, never run. For words, see 'yarp rules explain'.",
  usage: ["--json [OPTIONS] 'COMMAND'"],
  examples: ["yarp plan --json 'cargo test'"],
  flags: { json: { type: "boolean", description: "Print JSON, the only form." }, ...PLANNING_FLAGS },
  operands: [1, 1],
  failsAs: { data: "plan" },
  run(invocation, services) {
    if (!invocation.flags.json) throw usageError("--json is required");
    const { plan, wrapper } = planned(invocation, services);
    const execution = wrapper === undefined ? { kind: "original" } : { kind: "rewrite", command: wrapper };
    const result = { kind: plan.treatment.kind === "recovery" ? "recovery" : "ordinary" };
    services.get(terminal).stdout.write(`${JSON.stringify({ version: 1, execution, result })}\n`);
  },
});
