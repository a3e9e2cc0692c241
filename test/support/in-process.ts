import { execute } from "../../src/commands/support/execute.ts";
import { createContainer, environment, terminal } from "../../src/container.ts";

/** Runs a command from source in a sandbox's environment, without the cost of a process: `{ status, stdout, stderr }`. */
export async function inProcess(box, name, args, { stdin = [] } = {}) {
  const { default: command } = await import(`../../src/commands/${name.replace(" ", "/")}.ts`);
  const [stdout, stderr] = [[], []];
  const into = (chunks) => ({
    write: (data) => void chunks.push(Buffer.from(data)),
    isTerminal: () => false,
  });
  const services = createContainer()
    .replace(environment, { variables: box.env, workingDirectory: box.project })
    .replace(terminal, { stdout: into(stdout), stderr: into(stderr), stdin: () => stdin });
  const status = await execute(name, command, args, services);
  return { status, stdout: String(Buffer.concat(stdout)), stderr: String(Buffer.concat(stderr)) };
}
