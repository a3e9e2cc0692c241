import { execute } from "../../src/commands/support/execute.ts";
import { createContainer, environment, terminal } from "../../src/container.ts";
import { capturedTerminal } from "./captured-terminal.ts";

/** Runs a command from source in a sandbox's environment, without the cost of a process: `{ status, stdout, stderr }`. */
export async function inProcess(box, name, args, { stdin = [] } = {}) {
  const { default: command } = await import(`../../src/commands/${name.replace(" ", "/")}.ts`);
  const captured = capturedTerminal();
  const services = createContainer()
    .replace(environment, { variables: box.env, workingDirectory: box.project })
    .replace(terminal, { ...captured.port, stdin: () => stdin });
  const { status, stdout, stderr } = captured.result(await execute(name, command, args, services));
  return { status, stdout, stderr };
}
