import { archiveReader, terminal } from "../../container.ts";
import { YarpError } from "../../domain/errors.ts";
import { usageError } from "../support/arguments.ts";
import { defineCommand } from "../support/command.ts";
import { ARCHIVE_CALL_FLAGS, archiveCallOf } from "../support/wrapper-flags.ts";

export default defineCommand({
  summary: "Print the raw stdout and stderr of a call made through 'yarp run'.",
  description: "Each goes to its own stream, byte for byte, once both are verified.",
  usage: ["--archive-agent NAME --archive-account NAME --archive-session ID --archive-call ID"],
  examples: [
    "yarp archive restore --archive-agent pi --archive-account dev --archive-session s1 --archive-call c1",
  ],
  flags: ARCHIVE_CALL_FLAGS,
  operands: [0, 0],
  failsAs: { data: "io" },
  async run({ flags }, services) {
    const named = archiveCallOf(flags);
    if (named === undefined) throw usageError("name the call to restore");
    const reader = services.get(archiveReader);
    const session = { agent: named.agent, account: named.account, sourceSessionId: named.session };
    const call = reader.callByKey({ session, sourceCallId: named.call });
    if (call === undefined)
      throw new YarpError("data", "that call is not in the archive; it may have been pruned");
    const streams = (["stdout", "stderr"] as const).map((name) => {
      const snapshot = call.snapshots[`${name}/before`];
      if (snapshot !== undefined) return { snapshot, output: services.get(terminal)[name] };
      throw new YarpError("data", `that call has no archived ${name}; see 'yarp show ${call.ref}'`);
    });
    // Content is verified by reading it to its end, and may be too large to hold meanwhile.
    for (const { snapshot } of streams) for await (const _chunk of reader.chunks(snapshot));
    for (const { snapshot, output } of streams)
      for await (const chunk of reader.chunks(snapshot)) output.write(chunk);
  },
});
