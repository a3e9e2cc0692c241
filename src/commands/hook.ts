import { validate } from "../../hooks/claude-code/event.validator.cjs";
import { answer } from "../../hooks/claude-code/hook.ts";
import { terminal } from "../container.ts";
import { messageOf } from "../domain/errors.ts";
import { inFile, parseJson } from "../domain/json-input.ts";
import { checked } from "../domain/validation.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { complain } from "./support/execute.ts";

export default defineCommand({
  summary: "Answer one hook event of Claude Code.",
  description:
    "Reads the event's JSON from stdin, archives the call, and prints the shortened result if there is one. 'yarp install claude-code' sets it up.",
  usage: ["claude-code < EVENT"],
  examples: ["yarp hook claude-code < event.json"],
  flags: {},
  operands: [1, 1],
  async run({ operands: [host] }, services) {
    if (host !== "claude-code") throw usageError(`there is no hook command for '${host}'`);
    const streams = services.get(terminal);
    try {
      const chunks: Uint8Array[] = [];
      for await (const chunk of streams.stdin()) chunks.push(chunk);
      const event = inFile("the hook's input", () => checked(validate, parseJson(Buffer.concat(chunks))));
      const reply = await answer(event, services);
      if (Object.keys(reply).length > 0) streams.stdout.write(`${JSON.stringify(reply)}\n`);
    } catch (error) {
      // Claude Code reports every other exit code than 0, on every call.
      complain(services, messageOf(error));
    }
  },
});
