// Runs a real host in a sandbox, against a scripted model, with no way out to the network.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { scriptedModel } from "../support/scripted-model.ts";
import { CLAUDE, OPENCODE } from "./executables.ts";
import { messagesModel } from "./messages-model.ts";

/** The host's proxy for everything but loopback: it forwards nothing, and keeps what was asked for. */
async function deadEnd() {
  const attempts = [];
  const server = createServer((request, response) => {
    attempts.push(request.url);
    response.writeHead(403).end();
  });
  server.on("connect", (request, socket) => {
    attempts.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { attempts, server, env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" } };
}

async function run(box, executable, args, env, script) {
  const proxy = await deadEnd();
  const host = spawn(executable, args, {
    cwd: box.project,
    // Neither `yarp` nor `node` is on this PATH, unless the system has a Node of its own.
    env: { ...box.env, PATH: "/usr/bin:/bin", SHELL: "/bin/bash", ...proxy.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 300_000,
  });
  const [stdout, stderr, [status]] = await Promise.all([
    text(host.stdout),
    text(host.stderr),
    once(host, "exit"),
  ]);
  proxy.server.close();
  assert.ifError(script.error);
  assert.deepEqual(proxy.attempts, [], "the host reached for the network");
  assert.equal(status, 0, stderr + stdout.slice(-2000));
  const labelled = Object.fromEntries(script.calls.map((call) => [call.label ?? call.id, call]));
  return { calls: script.calls, labelled, requests: script.requests, stdout, stderr };
}

export async function driveClaude(box, turns, { args = [], env = {} } = {}) {
  const model = await messagesModel(turns);
  const offline = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "unused",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const headless = [
    "-p",
    "go",
    "--output-format",
    "stream-json",
    "--verbose",
    "--permission-mode",
    "default",
  ];
  return run(box, CLAUDE, [...headless, ...args], { ...offline, ...env }, model.script).finally(() =>
    model.close(),
  );
}

export async function driveOpenCode(box, turns, { config = {}, env = {} } = {}) {
  const model = await scriptedModel(turns);
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: model.url, apiKey: "unused" },
    models: { scripted: { limit: { context: 10_000_000, output: 10_000 } } },
  };
  const offline = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { mock }, model: "mock/scripted", ...config }),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    // OpenCode installs its plugin types into each configuration folder.
    npm_config_offline: "true",
  };
  return run(box, OPENCODE, ["run", "--title", "test", "go"], { ...offline, ...env }, model).finally(() =>
    model.close(),
  );
}
