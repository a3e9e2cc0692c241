import * as claudeCodeTools from "../../hooks/claude-code/tools.ts";
import * as piTools from "../../hooks/pi/tools.ts";
import { claudeCodeFormat } from "../adapters/transcripts/claude-code.ts";
import { codexFormat } from "../adapters/transcripts/codex.ts";
import { piFormat } from "../adapters/transcripts/pi.ts";
import { plainFormat } from "../adapters/transcripts/plain.ts";
import { transcriptReader } from "../adapters/transcripts/reader.ts";
import { provide, terminal } from "../container.ts";
import type { Transcripts } from "../ports/transcripts.ts";

export const transcripts = provide<Transcripts>((services) =>
  transcriptReader(
    [plainFormat(piTools), piFormat(piTools), claudeCodeFormat(claudeCodeTools), codexFormat],
    services.get(terminal),
  ),
);
