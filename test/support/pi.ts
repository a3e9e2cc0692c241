import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "./sandbox.ts";
import { scriptedModel } from "./scripted-model.ts";

export const PI = join(ROOT, "node_modules/.bin/pi");
export const EXTENSION = join(ROOT, "dist/pi.js");

export const bash = (command, more = {}) => ({ name: "bash", args: { command, ...more } });

/**
 * Runs the real Pi offline through a script of turns (see `scriptedModel`), with no `yarp` on PATH.
 * `box` is a sandbox, or any `{ home, project, env }`. Pass `extensions: []` for bare or installed Pi.
 */
export async function runPi(box, turns, options = {}) {
  const { pi = PI, extensions = [EXTENSION], args = [], env = {}, timeoutMs = 100_000 } = options;
  const model = await scriptedModel(turns);
  // Runs that share a home at the same time each need their own.
  const agentFolder = options.agentFolder ?? join(box.home, ".pi/agent");
  const provider = {
    baseUrl: model.url,
    api: "openai-completions",
    apiKey: "unused",
    models: [{ id: "scripted", contextWindow: 1e8, input: ["text", "image"] }],
  };
  mkdirSync(agentFolder, { recursive: true, mode: 0o700 });
  writeFileSync(join(agentFolder, "models.json"), JSON.stringify({ providers: { mock: provider } }));

  const argv = ["--mode", "json", "--provider", "mock", "--model", "scripted"];
  const startedAt = performance.now();
  const child = spawn(pi, [...argv, ...extensions.flatMap((file) => ["-e", file]), ...args, "go"], {
    cwd: box.project,
    env: {
      ...box.env,
      PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
      PI_CODING_AGENT_DIR: agentFolder,
      PI_OFFLINE: "1",
      PI_SKIP_VERSION_CHECK: "1",
      ...env,
    },
    stdio: ["ignore", "ignore", "pipe"],
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  });
  options.onSpawn?.(child);
  try {
    const [stderr, [code, signal]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    if (model.error) throw model.error;
    return {
      exit: code ?? signal,
      stderr,
      calls: model.calls,
      requests: model.requests,
      startupMs: model.firstRequestAt - startedAt,
    };
  } finally {
    model.close();
  }
}
