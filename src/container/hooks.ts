import { appendFileSync } from "node:fs";
import { SessionFolder } from "../adapters/fs/session-folder.ts";
import { environment, provide } from "../container.ts";
import type { SessionFiles } from "../ports/session-files.ts";

export const sessionFiles = provide<(sessionId: string) => SessionFiles>(
  (services) => (sessionId) => new SessionFolder(services.get(environment), sessionId),
);
export const fileAppender = provide<(path: string, text: string) => void>(() => appendFileSync);
