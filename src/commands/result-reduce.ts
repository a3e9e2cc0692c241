import { archiveReader, config, terminal } from "../container.ts";
import { encodeFrame, readFrames } from "../domain/broker/frames.ts";
import { validate } from "../domain/capture/reduce-request.validator.cjs";
import { reduce } from "../domain/capture/reduce.ts";
import { YarpError } from "../domain/errors.ts";
import { inFile, parseJson } from "../domain/json-input.ts";
import { checked } from "../domain/validation.ts";
import { defineCommand } from "./support/command.ts";
import { rulesOf } from "./support/rule-flags.ts";

const MAX_REQUEST_BYTES = 4 * 1024 * 1024;

export default defineCommand({
  summary: "Shorten one shell result for an adapter.",
  description:
    "Reads one frame (an 8-byte big-endian length, then JSON) from stdin and writes one. It never writes the archive.",
  usage: ["< REQUEST"],
  examples: ["yarp result-reduce < request.frame > response.frame"],
  flags: {},
  operands: [0, 0],
  failsAs: { config: "data", io: "data" },
  async run(_invocation, services) {
    const streams = services.get(terminal);
    const body = await onlyFrame(streams.stdin());
    const request = inFile("the request", () => checked(validate, parseJson(body)));
    const settings = services.get(config);
    const policy = { config: settings, rules: rulesOf({}, settings, services) };
    const reduction = await reduce(request, policy, () => services.get(archiveReader));
    streams.stdout.write(encodeFrame(JSON.stringify({ schemaVersion: 1, ...reduction })));
  },
});

async function onlyFrame(input: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  let only: Uint8Array | undefined;
  for await (const body of readFrames(input, MAX_REQUEST_BYTES)) {
    if (only) throw new YarpError("data", "the input holds more than one frame");
    only = body;
  }
  if (only === undefined) throw new YarpError("data", "the input holds no frame");
  return only;
}
