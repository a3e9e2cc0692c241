import { terminal } from "../container.ts";
import { defineCommand } from "./support/command.ts";
import { EXIT_CODES } from "./support/execute.ts";
import { planned, PLANNING_FLAGS } from "./support/planning.ts";

export default defineCommand({
  summary: "Print the 'yarp run' command that can stand in for a shell command.",
  description: "Prints nothing and exits 3 unless the command is one program that is proven safe to wrap.",
  usage: ["[OPTIONS] 'COMMAND'"],
  examples: ["yarp rewrite 'cargo test --workspace'"],
  flags: PLANNING_FLAGS,
  operands: [1, 1],
  failsAs: { data: "plan" },
  run(invocation, services) {
    const { wrapper } = planned(invocation, services);
    if (wrapper === undefined) return EXIT_CODES.plan;
    services.get(terminal).stdout.write(wrapper);
    return 0;
  },
});
