import { archiveReader, config, createContainer, terminal } from "../../src/container.ts";
import { execute } from "../../src/commands/support/execute.ts";
import readCommand from "../../src/commands/read.ts";
import searchCommand from "../../src/commands/search.ts";
import { DEFAULT_OUTPUT_LIMITS } from "../../src/domain/config/config.ts";
import { capturedTerminal } from "../support/captured-terminal.ts";

export const REF = `yr_${"ab12".repeat(8)}`;

/** `search` and `read` in this process, over one call whose sources arrive in chunks of any size. */
export function recoveryOver(sources, { chunkBytes = 65_536, limits = {}, columns } = {}) {
  const snapshots = Object.fromEntries(
    Object.entries(sources).map(([name, content]) => [`${name}/before`, { content: Buffer.from(content) }]),
  );
  const reader = {
    callsByRef: () => [{ ref: REF, snapshots }],
    async *chunks({ content }) {
      for (let at = 0; at < content.length; at += chunkBytes) yield content.subarray(at, at + chunkBytes);
    },
  };
  return async (name, ...argv) => {
    const { port, result } = capturedTerminal(columns);
    const services = createContainer()
      .replace(archiveReader, reader)
      .replace(config, { output: { ...DEFAULT_OUTPUT_LIMITS, ...limits } })
      .replace(terminal, port);
    return result(await execute(name, name === "read" ? readCommand : searchCommand, argv, services));
  };
}

/** The arguments of each `yarp read` that a text offers. */
export function hintsIn(text) {
  return [...text.matchAll(/yarp (read yr_\w+ \w+ (?:--bytes )?\d+:\d+)/g)].map(([, words]) =>
    words.split(" "),
  );
}
