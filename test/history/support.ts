import { execute } from "../../src/commands/support/execute.ts";
import {
  archiveReader,
  clock,
  createContainer,
  environment,
  reportReader,
  terminal,
} from "../../src/container.ts";
import { capturedTerminal } from "../support/captured-terminal.ts";
import { sandbox } from "../support/sandbox.ts";
import { archiveBuilder, START_MS } from "./archive-builder.ts";

process.env.TZ = "UTC";

export const HOUR_MS = 3_600_000;
export const NOW_MS = START_MS + 48 * HOUR_MS;
export const CONTROL_CODE = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;
export const HOSTILE = "\x1b]0;title\x07\x1b[2J\u009b2J\r\x08";

export const lines = (count, from = 1) =>
  Array.from({ length: count }, (_, at) => `line ${from + at}\n`).join("");

/** A real archive of these calls, and the commands over it, run in this process. */
export function archiveOf(t, calls) {
  const box = sandbox(t);
  const builder = archiveBuilder(box.archive);
  const refs = calls.map((call) => builder.add(call));
  builder.close();
  async function yarp(line, { columns, env = {}, tickMs = 0 } = {}) {
    const words = Array.isArray(line) ? line : line.split(" ");
    const name = words.slice(0, words[0] === "archive" ? 2 : 1);
    const { default: command } = await import(`../../src/commands/${name.join("/")}.ts`);
    const { port, result } = capturedTerminal(columns);
    let ticks = 0;
    const services = createContainer()
      .replace(terminal, port)
      .replace(clock, { now: () => NOW_MS, monotonic: () => (ticks += tickMs) })
      .replace(environment, { variables: { ...box.env, ...env }, workingDirectory: box.project });
    const status = await execute(name.join(" "), command, words.slice(name.length), services);
    for (const reader of [archiveReader, reportReader]) services.get(reader).close();
    return result(status);
  }
  const json = async (line) => JSON.parse((await yarp(`${line} --json`)).stdout);
  return { box, refs, yarp, json };
}
