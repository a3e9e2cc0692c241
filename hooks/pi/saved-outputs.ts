import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SavedOutput } from "../../src/domain/capture/exclusions.ts";
import { toolOutput } from "./tools.ts";

/** The full-output files of a session's calls so far, which outlive a reload and Pi itself. */
export function* savedOutputs({ sessionManager, cwd }: ExtensionContext): Generator<SavedOutput> {
  const inputs = new Map<string, unknown>();
  for (const entry of sessionManager.getEntries()) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") {
      for (const block of message.content)
        if (block.type === "toolCall") inputs.set(block.id, block.arguments);
    } else if (message?.role === "toolResult") {
      const { fullOutputPath } = toolOutput(message.toolName, message);
      if (fullOutputPath)
        yield { input: inputs.get(message.toolCallId), workingDirectory: cwd, fullOutputPath };
    }
  }
}
