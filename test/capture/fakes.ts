import {
  archiveWriter,
  captureSessions,
  clock,
  createContainer,
  environment,
  outputFiles,
} from "../../src/container.ts";
import { sandbox } from "../support/sandbox.ts";

export const REF = `yr_${"0".repeat(32)}`;
export const LONG = Array.from({ length: 3000 }, (_, at) => `${at + 1}\n`).join("");

export const shell = (command, more = {}) => ({
  id: "c1",
  toolName: "bash",
  input: { command },
  use: { kind: "shell", command },
  workingDirectory: "/project",
  ...more,
});

export const printed = (text, more = {}) => ({
  content: [{ type: "text", text }],
  isError: false,
  exitCode: 0,
  text,
  completeness: "complete",
  notices: "",
  ...more,
});

export const failure = (cause) => ({ ok: false, cause, error: `the archive is ${cause}` });

/** A capture session over a writer whose `answer(operation)` a test may set, and a clock that it moves. */
export function fakeSession(t, { toml, files } = {}) {
  const box = sandbox(t);
  if (toml) box.configure(toml);
  const fake = { box, sent: [], warnings: [], now: 0, answer: () => undefined };
  const writer = {
    async send(operation, deadlineMs) {
      fake.sent.push({ ...operation, deadlineMs });
      return (await Promise.resolve(fake.answer(operation))) ?? { ok: true, archiveRef: REF };
    },
    warmUp() {},
    close: () => Promise.resolve(fake.answer({ operation: "close" })),
  };
  fake.services = createContainer()
    .replace(environment, { variables: box.env, workingDirectory: box.project })
    .replace(archiveWriter, writer)
    .replace(clock, {
      now: () => fake.now,
      monotonic: () => fake.now,
      after: (_ms, callback) => ((fake.expire = callback), () => {}),
    });
  if (files) fake.services.replace(outputFiles, files);
  const warn = (message) => fake.warnings.push(message);
  fake.session = fake.services.get(captureSessions).open({ agent: "test", sourceSessionId: "s1" }, warn);
  fake.operations = () => fake.sent.map(({ operation }) => operation);
  return fake;
}
