import { bridgeInput, brokerRoute, config, environment, terminal } from "../../container.ts";
import { bridge, type OptOut } from "../../domain/broker/bridge.ts";
import { BrokerClient } from "../../domain/broker/client.ts";
import type { Config } from "../../domain/config/config.ts";
import { defineCommand } from "../support/command.ts";

export default defineCommand({
  summary: "Archive tool calls for an adapter, over stdin and stdout.",
  description:
    "Reads frames from stdin: an 8-byte big-endian length, then one operation as JSON. Passes each to the " +
    "broker, and prints one line of JSON once it has committed or failed. See docs/writing-an-adapter.md.",
  usage: [""],
  examples: ["yarp archive ingest < frames.bin"],
  flags: {},
  operands: [0, 0],
  failsAs: { data: "io" },
  async run(_, services) {
    const { archive } = services.get(config);
    const optOut = await optOutOf(archive, services.get(environment).variables.HOME);
    const client = new BrokerClient(services.get(brokerRoute)(archive.path), "ingest");
    try {
      await bridge(services.get(bridgeInput), services.get(terminal).stdout, { client, optOut });
    } finally {
      await client.close();
    }
  },
});

async function optOutOf(archive: Config["archive"], home: string | undefined): Promise<OptOut | undefined> {
  if (!archive.enabled) return () => "archive.enabled";
  if (archive.exclude.length === 0) return undefined;
  const { isExcluded } = await import("../../domain/shell/exclusion.ts");
  // Only `begin_call` can add a call, so the broker refuses the rest of one that was held back here.
  return (operation) => {
    if (operation.operation !== "begin_call") return undefined;
    const { inputBefore, inputAfter, call } = operation;
    const names = (input: unknown): boolean =>
      isExcluded({ input, workingDirectory: call.workingDirectory }, archive.exclude, home);
    return names(inputBefore) || names(inputAfter) ? "archive.exclude" : undefined;
  };
}
